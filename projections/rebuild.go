package projections

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/events/eventlog"
)

const (
	nextSchema = Schema + "_next"
	// rebuildLock is the advisory lock under which one process at a time builds read models.
	rebuildLock = 0x637573746f6479_02
)

// Prepare makes sure that there are read models of this release, made from this log.
// Missing or older ones are rebuilt, so an upgrade needs no migration.
func (p *Projector) Prepare(ctx context.Context) error {
	return p.withAdvisoryLock(ctx, rebuildLock, func(conn *pgx.Conn) error {
		var version string
		var exists bool
		if err := conn.QueryRow(ctx, `SELECT to_regclass('checkpoint') IS NOT NULL`).Scan(&exists); err != nil {
			return err
		}
		if exists {
			if err := conn.QueryRow(ctx, `SELECT version FROM checkpoint`).Scan(&version); err != nil {
				return err
			}
		}
		if _, current := definition(); version != current {
			if exists {
				p.logger.Info("rebuilding the read models for this release")
			}
			_, err := p.rebuild(ctx, conn, true, func(int64) {})
			return err
		}
		at, err := scanCheckpoint(conn.QueryRow(ctx, selectCheckpoint))
		if err != nil {
			return err
		}
		if same, err := at.belongsTo(ctx, p.log); err != nil || same {
			return err
		}
		return errors.New("the read models were made from another event log: check --eventstore-url, or run `custody rebuild` to use this log")
	})
}

// Rebuild fills new read models from the whole log and swaps them in, and returns the last
// sequence. Until the swap, running servers go on with the old ones; after it they catch up.
// Unless it is forced, it keeps the old ones if they hold an event that the new ones could not take.
func (p *Projector) Rebuild(ctx context.Context, force bool, progress func(sequence int64)) (sequence int64, err error) {
	err = p.withAdvisoryLock(ctx, rebuildLock, func(conn *pgx.Conn) error {
		sequence, err = p.rebuild(ctx, conn, force, progress)
		return err
	})
	return sequence, err
}

// withAdvisoryLock runs build on a connection of its own that holds an advisory lock.
func (p *Projector) withAdvisoryLock(ctx context.Context, lock int64, build func(*pgx.Conn) error) error {
	pooled, err := p.pool.Acquire(ctx)
	if err != nil {
		return err
	}
	conn := pooled.Hijack()
	defer conn.Close(context.WithoutCancel(ctx))
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock($1)`, lock); err != nil {
		return err
	}
	return build(conn)
}

func (p *Projector) rebuild(ctx context.Context, conn *pgx.Conn, force bool, progress func(sequence int64)) (int64, error) {
	if err := createSchema(ctx, conn, nextSchema); err != nil {
		return 0, fmt.Errorf("create the read models: %w", err)
	}
	reached, err := p.replay(ctx, conn, checkpoint{}, math.MaxInt64, progress)
	if err != nil {
		return 0, err
	}
	if !force {
		if err := p.checkNothingLost(ctx, conn); err != nil {
			return 0, err
		}
	}
	if _, err := conn.Exec(ctx, dropSchema(Schema)+`ALTER SCHEMA `+nextSchema+` RENAME TO `+Schema); err != nil {
		return 0, fmt.Errorf("swap the read models in: %w", err)
	}
	// Whatever was wrong with the old read models is wrong with their past too, which may even be another log's.
	return reached.sequence, p.dropPast(ctx)
}

// checkNothingLost stops a rebuild whose blobs were out of reach from replacing good read models.
func (p *Projector) checkNothingLost(ctx context.Context, conn *pgx.Conn) error {
	var before, after int
	var first string
	_ = p.pool.QueryRow(ctx, `SELECT count(*) FROM parked`).Scan(&before) // without old read models, none was parked
	err := conn.QueryRow(ctx, `SELECT count(*), coalesce((SELECT format('number %s (%s): %s', sequence, type, cause)
		FROM parked ORDER BY sequence DESC LIMIT 1), '') FROM parked`).Scan(&after, &first)
	if err != nil || after <= before {
		return err
	}
	return fmt.Errorf("the read models are unchanged, because %d events could not be applied, such as %s; check --data and --blob-url, or pass --force", after, first)
}

// replay applies the log to the read models that conn points at, from their checkpoint up to a sequence or the log's present end.
func (p *Projector) replay(ctx context.Context, conn *pgx.Conn, reached checkpoint, until int64, progress func(sequence int64)) (_ checkpoint, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var readErr error
	start, left := reached.position, until-reached.sequence
	ready := decodeAhead(ctx, func(yield func(eventlog.Record) bool) {
		for record, err := range p.log.ReadAll(ctx, start) {
			readErr = err
			if err != nil || left == 0 || !yield(record) {
				return
			}
			if record.Ours() {
				left--
			}
		}
	})
	for first := range ready {
		if reached, err = commit(ctx, conn, p.blobs, reached.position, takeReady(first, ready)); err != nil {
			return reached, err
		}
		progress(reached.sequence)
	}
	return reached, errors.Join(readErr, ctx.Err())
}

// Expected estimates how many events a rebuild will apply, from the read models that it replaces. It is 0 without any.
func (p *Projector) Expected(ctx context.Context) (sequence int64) {
	_ = p.pool.QueryRow(ctx, `SELECT sequence FROM checkpoint`).Scan(&sequence) // broken read models are why people rebuild
	return sequence
}
