package projections

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/events/merkle"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/storage/postgres"
)

var errRewound = errors.New("the checkpoint is before the events at hand")

type beginner interface {
	BeginTx(context.Context, pgx.TxOptions) (pgx.Tx, error)
}

// commit applies the entries that follow the position after, with the checkpoint, in one
// transaction. Those that another process has applied are skipped. If the batch cannot
// be applied, it is tried event by event, and the ones at fault are parked.
func (t target) commit(ctx context.Context, db beginner, after eventlog.Position, entries []entry) (checkpoint, error) {
	reached, err := t.applyInTransaction(ctx, db, after, entries, (*batch).apply)
	if err != nil && causedByEvent(ctx, err) {
		return t.applyInTransaction(ctx, db, after, entries, (*batch).applyOrPark)
	}
	return reached, err
}

func (t target) applyInTransaction(ctx context.Context, db beginner, after eventlog.Position, entries []entry,
	apply func(*batch, context.Context, event) error,
) (at checkpoint, err error) {
	// The log is the durable copy: a commit lost in a crash is only done again.
	// Plans are kept while the tables grow, so every join has to be a look-up.
	options := pgx.TxOptions{BeginQuery: `BEGIN; SET LOCAL synchronous_commit = off; SET LOCAL enable_seqscan = off;
		SET LOCAL enable_mergejoin = off; SET LOCAL enable_hashjoin = off; SET LOCAL plan_cache_mode = auto`}
	err = pgx.BeginTxFunc(ctx, db, options, func(tx pgx.Tx) error {
		if at, err = scanCheckpoint(tx.QueryRow(ctx, selectCheckpoint+" FOR UPDATE")); err != nil {
			return err
		}
		if err := at.checkVersion(); err != nil {
			return err
		}
		if at.position.Compare(after) < 0 {
			return errRewound
		}
		b, start := &batch{target: t, tx: tx}, at.position
		for _, next := range entries {
			if next.record.Position.Compare(start) <= 0 {
				continue
			}
			at.advance(next.record)
			if !next.record.Ours() {
				continue
			}
			e := event{Recorded: next.decoded, Sequence: at.sequence}
			b.history(e, next.leaf)
			if err := at.addLeaf(ctx, b, e, next.leaf); err != nil {
				return err
			}
			if _, unknown := errors.AsType[*events.UnknownTypeError](next.err); unknown {
				return next.err
			} else if next.err != nil {
				b.park(e, next.err)
			} else if err := apply(b, ctx, e); err != nil {
				return err
			}
		}
		if at.position != start {
			at.save(b)
		}
		return b.flush(ctx)
	})
	return at, err
}

// applyOrPark applies one event under a savepoint.
func (b *batch) applyOrPark(ctx context.Context, e event) error {
	err := pgx.BeginFunc(ctx, b.tx, func(tx pgx.Tx) error {
		single := &batch{target: b.target, tx: tx, moment: b.moment}
		if err := single.apply(ctx, e); err != nil {
			return err
		}
		return single.flush(ctx)
	})
	if err != nil && causedByEvent(ctx, err) {
		b.park(e, err)
		return nil
	}
	return err
}

// causedByEvent tells a fault in an event from one that passes, or that no event can be skipped for.
func causedByEvent(ctx context.Context, err error) bool {
	return ctx.Err() == nil && !errors.Is(err, errRewound) && !fatal(err) &&
		!postgres.Transient(err) && fault.KindOf(err) != fault.KindUnavailable
}

func fatal(err error) bool {
	_, unknown := errors.AsType[*events.UnknownTypeError](err)
	_, altered := errors.AsType[*merkle.BrokenSealError](err)
	return unknown || altered || errors.Is(err, errOtherVersion)
}

func (b *batch) park(e event, cause error) {
	blocks := restrictsReading(e)
	b.exec(`INSERT INTO parked VALUES ($1, $2, $3, $4, $5)`, e.Sequence, e.Type, stix.Printable(e.Tenant), stix.Printable(cause.Error()), blocks)
	if blocks {
		b.exec(`UPDATE checkpoint SET blocked_tenants = blocked_tenants || $1::text WHERE $1 <> ALL (blocked_tenants)`, stix.Printable(e.Tenant))
	}
}

// restrictsReading reports whether going on without the event could show what it should hide.
// It judges by the stored bytes, since the event may be one that cannot be decoded.
func restrictsReading(e event) bool {
	noun, _, _ := strings.Cut(e.Type, ".")
	switch noun {
	case "investigation", "retraction":
		return true
	case "ingest":
		data := bytes.ToLower(e.Data)
		return slices.ContainsFunc([]string{"marking", "tlp", "object_blob", "same_as"}, func(word string) bool {
			return bytes.Contains(data, []byte(word))
		})
	}
	return events.ChangesAccess(e.Type)
}
