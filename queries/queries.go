// Package queries is the read side. Every query sees all that was acknowledged before it
// began, in any process, or answers that the read models are behind; never something older.
//
// Queries name no schema and read no clock, so under [AsOf] the same SQL runs over a past state.
package queries

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/blob"
	"github.com/custody/custody/internal/fault"
	"github.com/custody/custody/internal/postgres"
)

const (
	// patience is how long a query waits for the log and the projector.
	patience = 10 * time.Second
	// rewindPause spaces the retries while the projector repeats what a Postgres crash undid.
	rewindPause = 25 * time.Millisecond
)

// Progress tells how far the read models are.
type Progress interface {
	// Await returns once they have reached the position.
	Await(ctx context.Context, position eventlog.Position) error
	// Advanced returns a channel that is closed when they next move.
	Advanced() <-chan struct{}
}

// Queries reads the read models, and the log where a stream is itself the answer.
type Queries struct {
	pool     *pgxpool.Pool
	log      *eventlog.Reader
	blobs    *blob.Store
	progress Progress
	past     Past
	fence    fence
}

// New returns the queries over a pool whose search path is the read models' schema.
func New(pool *pgxpool.Pool, log *eventlog.Reader, blobs *blob.Store, progress Progress, past Past) *Queries {
	return &Queries{pool: pool, log: log, blobs: blobs, progress: progress, past: past, fence: fence{head: log.Head}}
}

// view is one snapshot of the read models, at or past the fence.
type view struct {
	pgx.Tx
	// sequence is that of the last event in the snapshot.
	sequence int64
	position eventlog.Position
}

// anyTenant is for the reads that must work while a tenant is blocked by a parked event.
const anyTenant = ""

// read runs a query for a tenant behind the fence.
func read[T any](ctx context.Context, q *Queries, tenant string, query func(view) (T, error)) (result T, err error) {
	run := func(v view) (err error) {
		result, err = query(v)
		return err
	}
	if moment, past := ctx.Value(momentKey{}).(Moment); past {
		err = q.readPast(ctx, tenant, moment, run)
		return result, err
	}
	wait, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	head, err := q.fence.position(wait)
	if err != nil {
		return result, fault.Unavailable(err, "the event store is not available")
	}
	for err = q.progress.Await(wait, head); err == nil; err = wait.Err() {
		// The fence is checked again inside the query's own transaction: the projector
		// commits asynchronously, so a Postgres crash can rewind what it has announced.
		options := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
		err = q.snapshot(ctx, options, tenant, func(v view) bool { return v.position.Compare(head) >= 0 }, run)
		if !errors.Is(err, errRewound) {
			return result, explain(err)
		}
		time.Sleep(rewindPause)
	}
	return result, fault.Unavailable(err, "the read models are behind the event log")
}

// await asks again whenever the read models move, until the answer is final.
func await[T any](ctx context.Context, q *Queries, ask func(context.Context) (answer T, final bool, err error)) (T, error) {
	// Nothing later than the request needs to be seen, so one look at the head serves every round.
	ctx = Arrived(ctx)
	for {
		advanced := q.progress.Advanced()
		answer, final, err := ask(ctx)
		if err != nil || final {
			return answer, err
		}
		select {
		case <-advanced:
		case <-ctx.Done():
			return answer, ctx.Err()
		}
	}
}

var errRewound = errors.New("the checkpoint is not where the query needs it")

// snapshot runs a query in one transaction, if the checkpoint that it finds there fits.
func (q *Queries) snapshot(ctx context.Context, options pgx.TxOptions, tenant string, fits func(view) bool, query func(view) error) error {
	return pgx.BeginTxFunc(ctx, q.pool, options, func(tx pgx.Tx) error {
		var (
			v       = view{Tx: tx}
			blocked []string
		)
		err := tx.QueryRow(ctx, `SELECT commit_position, prepare_position, sequence, blocked_tenants FROM checkpoint`).
			Scan(&v.position.Commit, &v.position.Prepare, &v.sequence, &blocked)
		switch {
		case errors.Is(err, pgx.ErrNoRows):
			return errRewound // a rebuild swapped the tables in after this snapshot began
		case err != nil:
			return err
		case !fits(v):
			return errRewound
		case tenant != anyTenant && slices.Contains(blocked, tenant):
			return fault.Unavailable(nil, "an event that concerns this tenant's access or markings could not be applied; /readyz names it")
		}
		return query(v)
	})
}

func explain(err error) error {
	switch {
	case err == nil || fault.KindOf(err) != fault.KindInternal:
		return err
	case errors.Is(err, eventlog.ErrUnavailable):
		return fault.Unavailable(err, "the event store is not available")
	case postgres.Transient(err):
		return fault.Unavailable(err, "the database is not available")
	}
	return err
}
