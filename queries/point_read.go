package queries

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// keptPlans has each statement planned once for a connection, since planning a read by key costs more than running it.
// With no other way to find or order rows than an index, the plan is the same whatever the statistics say.
const keptPlans = `SELECT set_config('plan_cache_mode', 'force_generic_plan', true),
	set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
	set_config('enable_sort', 'off', true), set_config('max_parallel_workers_per_gather', '0', true)`

// pointBatch holds the statements of a point read: one that finds its rows by key, and knows all its statements beforehand.
//
// Their plans may be made while a table is empty, so each must leave Postgres one index to choose.
// Look a row up by its key alone, in a subquery that ends in OFFSET 0, and judge its tenant outside that.
type pointBatch struct {
	batch *pgx.Batch
	state state
}

func newPointBatch(batch *pgx.Batch, s state) pointBatch {
	batch.Queue(keptPlans)
	return pointBatch{batch, s}
}

// queue adds a SELECT. A new statement is prepared before its transaction begins, so it names the
// checkpoint itself: whoever locks that before any other table cannot deadlock with a rebuild.
func (b pointBatch) queue(sql string, args ...any) *pgx.QueuedQuery {
	return b.batch.Queue(b.state.label()+`WITH locked_first AS (SELECT FROM checkpoint) `+sql, args...)
}

// queueAll is [all] for a point read.
func queueAll[T any](b pointBatch, into *[]T, sql string, args ...any) {
	b.queue(sql, args...).Query(func(rows pgx.Rows) (err error) {
		*into, err = pgx.CollectRows(rows, pgx.RowToStructByPos[T])
		return err
	})
}

// readPoint is [read] in one round trip. The statements that queue adds fill the result.
func readPoint[T any](ctx context.Context, q *Queries, tenant string, queue func(pointBatch, *T)) (result T, err error) {
	err = q.withState(ctx, func(s state) error {
		var found T
		v, err := q.roundTrip(ctx, s, func(b pointBatch) { queue(b, &found) })
		if err == nil {
			err = v.checkReadable(tenant, s)
		}
		if err == nil {
			result = found
		}
		return err
	})
	return result, err
}

// roundTrip sends a whole transaction at once. Nothing that it found may be shown unless the view is readable.
func (q *Queries) roundTrip(ctx context.Context, s state, queue func(pointBatch)) (v view, err error) {
	var batch pgx.Batch
	batch.Queue(beginSnapshot)
	s.queueCheckpoint(&batch, &v)
	queue(newPointBatch(&batch, s))
	batch.Queue(`COMMIT`)
	err = q.pool.SendBatch(ctx, &batch).Close()
	return v, err
}

// sendPoint runs a point read as part of a longer one. The rest of the snapshot has its settings.
func (v view) sendPoint(ctx context.Context, queue func(pointBatch)) error {
	var batch pgx.Batch
	queue(newPointBatch(&batch, v.state))
	return v.SendBatch(ctx, &batch).Close()
}
