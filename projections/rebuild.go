package projections

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/events/eventlog"
)

const (
	// rebuildLock is the advisory lock under which one process at a time builds read models.
	rebuildLock = 0x637573746f6479_02
	// longLog is the number of events from which it pays to make indexes last, and to gather statistics.
	longLog = 10_000
)

// rebuildPlan says which parts a rebuild projects anew, and which it takes over as they are.
type rebuildPlan struct {
	built, kept []part
	// keptAt is where the kept parts are, and so where the others have to stop.
	keptAt checkpoint
	force  bool
}

var errCannotKeep = errors.New("the parts that were to be kept do not fit the new ones")

func (plan rebuildPlan) names() (names []string) {
	for _, p := range plan.built {
		names = append(names, p.name)
	}
	return names
}

// Rebuild fills new read models from the whole log and swaps them in, and returns the last
// sequence. Until the swap, running servers go on with the old ones; after it they catch up.
// Unless it is forced, it keeps the old ones if they hold an event that the new ones could not take.
func (p *Projector) Rebuild(ctx context.Context, force bool, progress func(sequence int64)) (sequence int64, err error) {
	err = p.withAdvisoryLock(ctx, rebuildLock, func(conn *pgx.Conn) error {
		sequence, err = p.rebuild(ctx, conn, rebuildPlan{built: parts, force: force}, progress)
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

func (p *Projector) rebuild(ctx context.Context, conn *pgx.Conn, plan rebuildPlan, progress func(sequence int64)) (int64, error) {
	if err := createSchema(ctx, conn, nextSchema, plan.built); err != nil {
		return 0, fmt.Errorf("create the read models: %w", err)
	}
	until := int64(math.MaxInt64)
	if len(plan.kept) > 0 {
		until = plan.keptAt.sequence
	}
	var finish string
	reached, err := p.replay(ctx, conn, plan.built, checkpoint{}, until, func(sequence int64) (err error) {
		progress(sequence)
		if finish == "" && sequence >= longLog {
			finish, err = dropReadIndexes(ctx, conn)
			finish += `DO $$ BEGIN EXECUTE (SELECT 'ANALYZE ' || string_agg(tablename, ', ') FROM pg_tables WHERE schemaname = current_schema()); END $$`
		}
		return err
	})
	if err == nil && !plan.force {
		err = p.checkNothingLost(ctx, conn)
	}
	if err != nil {
		return 0, err
	}
	if _, err := conn.Exec(ctx, `SET max_parallel_maintenance_workers = 0;`+finish); err != nil {
		return 0, fmt.Errorf("index the read models: %w", err)
	}
	if err := pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error { return plan.swap(ctx, tx) }); err != nil {
		return 0, fmt.Errorf("swap the read models in: %w", err)
	}
	// Whatever was wrong with the old read models is wrong with what was replayed beside them, which may even be another log's.
	return reached.sequence, p.dropReplays(ctx)
}

// swap replaces the read models with the next ones. Readers of the past lock its view of the checkpoint first, so this does too.
func (plan rebuildPlan) swap(ctx context.Context, tx pgx.Tx) error {
	if _, err := tx.Exec(ctx, dropSchema(pastSchema)+lockSchema(Schema)); err != nil {
		return err
	}
	if len(plan.kept) > 0 {
		// A process of the other release may have gone on meanwhile.
		var fits bool
		err := tx.QueryRow(ctx, `SELECT (old.sequence, old.frontier) = (new.sequence, new.frontier) AND NOT EXISTS (SELECT FROM parked)
			FROM `+Schema+`.checkpoint old, checkpoint new`).Scan(&fits)
		if err != nil || !fits {
			return cmp.Or(err, errCannotKeep)
		}
		if err := moveParts(ctx, tx, plan.kept); err != nil {
			return err
		}
	}
	_, err := tx.Exec(ctx, dropSchema(Schema)+`ALTER SCHEMA `+nextSchema+` RENAME TO `+Schema+`;
		SET search_path = `+Schema+`; CALL show_past_in('`+pastSchema+`')`)
	return err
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
func (p *Projector) replay(ctx context.Context, conn *pgx.Conn, into []part, reached checkpoint, until int64,
	afterBatch func(sequence int64) error,
) (_ checkpoint, err error) {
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
		reached, err = target{into, p.blobs}.commit(ctx, conn, reached.position, takeReady(first, ready, replayBatch))
		if err == nil {
			err = afterBatch(reached.sequence)
		}
		if err != nil {
			return reached, err
		}
	}
	return reached, errors.Join(readErr, ctx.Err())
}

// Expected estimates how many events a rebuild will apply, from the read models that it replaces. It is 0 without any.
func (p *Projector) Expected(ctx context.Context) (sequence int64) {
	_ = p.pool.QueryRow(ctx, `SELECT sequence FROM checkpoint`).Scan(&sequence) // broken read models are why people rebuild
	return sequence
}
