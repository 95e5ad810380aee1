package queries

import (
	"context"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/platform/fault"
)

// sharedRead reads rows by their id. It is group commit for reads: those that arrive
// during one query share the next, which is a single round trip with a plan that is kept.
type sharedRead[T any] struct {
	noun string
	// sql selects the rows whose ids are in $1, by that key alone.
	sql string
	// identify returns a row's id and its tenant.
	identify func(T) (id, tenant string)

	// turn is held during a query, and mu while next changes.
	turn, mu sync.Mutex
	next     *sharedReadGroup[T]
}

type sharedReadGroup[T any] struct {
	ids  []string
	done chan struct{}

	state view
	rows  []T
	err   error
}

// get returns a tenant's row, from behind the fence. The id must be a UUID in its canonical form: any other would fail the whole group.
func (l *sharedRead[T]) get(ctx context.Context, q *Queries, tenant, id string) (row T, err error) {
	if IsPast(ctx) {
		return read(ctx, q, tenant, func(v view) (T, error) {
			rows, err := all[T](ctx, v, l.sql, []string{id})
			return l.pick(rows, err, tenant, id)
		})
	}
	err = q.fenced(ctx, func(head eventlog.Position) (err error) {
		group := l.join(ctx, q, id)
		select {
		case <-group.done:
		case <-ctx.Done():
			return ctx.Err()
		}
		if err = group.err; err == nil {
			err = group.state.checkReadable(tenant, reaches(head))
		}
		row, err = l.pick(group.rows, err, tenant, id)
		return err
	})
	return row, err
}

func (l *sharedRead[T]) pick(rows []T, err error, tenant, id string) (none T, _ error) {
	if err != nil {
		return none, err
	}
	for _, row := range rows {
		if rowID, rowTenant := l.identify(row); rowID == id && rowTenant == tenant {
			return row, nil
		}
	}
	return none, fault.NotFound("no such %s", l.noun)
}

func (l *sharedRead[T]) join(ctx context.Context, q *Queries, id string) *sharedReadGroup[T] {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.next == nil {
		l.next = &sharedReadGroup[T]{done: make(chan struct{})}
		go l.run(context.WithoutCancel(ctx), q) // others share it, so it must outlive the request that started it
	}
	l.next.ids = append(l.next.ids, id)
	return l.next
}

// run sends both statements as one transaction. The rows come second, so they are no older than the checkpoint says.
// With no way to scan, the plan is the same for a table of any size.
func (l *sharedRead[T]) run(ctx context.Context, q *Queries) {
	l.turn.Lock()
	defer l.turn.Unlock()
	l.mu.Lock()
	group := l.next
	l.next = nil
	l.mu.Unlock()
	defer close(group.done)

	ctx, cancel := context.WithTimeout(ctx, fenceTimeout)
	defer cancel()
	var batch pgx.Batch
	batch.Queue(`SELECT ` + checkpointColumns + `, set_config('plan_cache_mode', 'force_generic_plan', true), set_config('enable_seqscan', 'off', true) FROM checkpoint`)
	batch.Queue(l.sql, group.ids)
	results := q.pool.SendBatch(ctx, &batch)
	defer results.Close()
	if group.state, group.err = scanView(results.QueryRow(), nil, nil); group.err == nil {
		rows, _ := results.Query() // the rows carry the error
		group.rows, group.err = pgx.CollectRows(rows, pgx.RowToStructByPos[T])
	}
	if group.err != nil && ctx.Err() != nil {
		group.err = fault.Unavailable(group.err, "the database is not answering in time")
	}
}
