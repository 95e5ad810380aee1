package queries

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/semaphore"

	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/platform/fault"
)

const beginSnapshot = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY`

var errRewound = errors.New("the checkpoint is not where the query needs it")

// state is the state of the read models that a query must see: the present from head on, or else exactly a past moment.
type state struct {
	head eventlog.Position
	// searchPath finds the tables as they were at the moment. It is empty for the present.
	searchPath string
	moment     int64
}

func (s state) isPast() bool { return s.searchPath != "" }

// label starts a statement, so that the past and the present each keep a plan of their own.
func (s state) label() string {
	if s.isPast() {
		return "/* past */ "
	}
	return ""
}

// queueCheckpoint adds the first statements of a transaction, which turn it to the state and fill the view.
func (s state) queueCheckpoint(batch *pgx.Batch, v *view) {
	v.state = s
	if s.isPast() {
		batch.Queue(`SELECT set_config('search_path', $1, true), set_config('custody.moment', $2, true)`,
			s.searchPath, strconv.FormatInt(s.moment, 10))
	}
	const checkpoint = `SELECT commit_position, prepare_position, sequence, blocked_tenants FROM checkpoint`
	batch.Queue(s.label() + checkpoint).QueryRow(func(row pgx.Row) error {
		err := row.Scan(&v.position.Commit, &v.position.Prepare, &v.sequence, &v.blocked)
		if errors.Is(err, pgx.ErrNoRows) {
			return errRewound // a rebuild swapped the tables in after this snapshot began
		}
		return err
	})
}

// view is one snapshot of the read models, at or past the fence.
type view struct {
	pgx.Tx
	state state
	// sequence is that of the last event in the snapshot.
	sequence int64
	position eventlog.Position
	blocked  []string
}

// checkReadable refuses a snapshot that must not be shown to one who needs the state.
func (v view) checkReadable(tenant string, s state) error {
	switch {
	case s.isPast() && v.sequence != s.moment, v.position.Compare(s.head) < 0:
		return errRewound
	case tenant != anyTenant && slices.Contains(v.blocked, tenant):
		return fault.Unavailable(nil, "an event that concerns this tenant's access or markings could not be applied; /readyz names it")
	}
	return nil
}

// snapshot runs a query in one transaction, if the checkpoint that it finds there fits the state.
func (q *Queries) snapshot(ctx context.Context, tenant string, s state, query func(view) error) error {
	turns := q.turnsOf(tenant)
	if err := turns.Acquire(ctx, 1); err != nil {
		return err
	}
	defer turns.Release(1)
	var (
		batch pgx.Batch
		v     view
	)
	batch.BeginTx(pgx.TxOptions{BeginQuery: beginSnapshot})
	s.queueCheckpoint(&batch, &v)
	begun := q.pool.SendBatch(ctx, &batch)
	v.Tx = begun.Tx()
	defer v.Rollback(ctx)
	if err := begun.Close(); err != nil {
		return err
	}
	if err := v.checkReadable(tenant, s); err != nil {
		return err
	}
	if err := query(v); err != nil {
		return err
	}
	return v.Commit(ctx)
}

// turnsOf bounds a tenant's snapshots to all but a quarter of the connections. Its crowd then queues here, and not in front of other tenants.
func (q *Queries) turnsOf(tenant string) *semaphore.Weighted {
	turns, ok := q.turns.Load(tenant)
	if !ok {
		connections := int64(q.pool.Config().MaxConns)
		turns, _ = q.turns.LoadOrStore(tenant, semaphore.NewWeighted(connections-connections/4))
	}
	return turns.(*semaphore.Weighted)
}
