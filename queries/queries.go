// Package queries is the read side. Every query sees all that was acknowledged before it
// began, in any process, or answers that the read models are behind; never something older.
//
// Queries name no schema and read no clock, so under [AsOf] the same SQL runs over a past state.
package queries

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/semaphore"

	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/storage/blob"
	"github.com/custody/custody/internal/storage/postgres"
)

const (
	// fenceTimeout is how long a query waits for the log and the projector.
	fenceTimeout = 10 * time.Second
	// rewindPause spaces the retries while the projector repeats what a Postgres crash undid.
	rewindPause = 25 * time.Millisecond
)

// Progress tells how far the read models are.
type Progress interface {
	// Await returns once they have reached the position.
	Await(ctx context.Context, position eventlog.Position) error
	// Advanced returns a channel that is closed when they next move.
	Advanced() <-chan struct{}
	// AccessChanged returns the position of the last event that concerns a user, a token or a key, once the log is known up to a position.
	AccessChanged(ctx context.Context, upTo eventlog.Position) (eventlog.Position, error)
}

// Queries reads the read models, and the log where a stream is itself the answer.
type Queries struct {
	pool       *pgxpool.Pool
	log        *eventlog.Reader
	blobs      *blob.Store
	progress   Progress
	past       Past
	fence      fence
	principals *principals
	allowlists *allowlists
	groups     groups
	changes    changeFeed
	watched    watchIndexes
	exports    exportMemory
	// overPack is set in a replay.
	overPack bool
	// followers counts the streams of the history.
	followers atomic.Int64
	// These bound the followers that are reading a page, and the reads of large objects.
	following, largeReads *semaphore.Weighted
	// turns holds a *semaphore.Weighted for each tenant that has read.
	turns sync.Map
}

// New returns the queries over a pool whose search path is the read models' schema.
func New(pool *pgxpool.Pool, log *eventlog.Reader, blobs *blob.Store, progress Progress, past Past) *Queries {
	return &Queries{
		pool: pool, log: log, blobs: blobs, progress: progress, past: past,
		principals: newPrincipals(), allowlists: newAllowlists(),
		groups: groups{newest: map[groupKind]*group{}}, fence: fence{head: log.Head},
		following: semaphore.NewWeighted(readingFollowers), largeReads: semaphore.NewWeighted(largeAtOnce),
	}
}

// anyTenant is for the reads that must work while a tenant is blocked by a parked event.
const anyTenant = ""

// read runs a query for a tenant behind the fence.
func read[T any](ctx context.Context, q *Queries, tenant string, query func(view) (T, error)) (result T, err error) {
	err = q.withState(ctx, func(s state) error {
		return q.snapshot(ctx, tenant, s, func(v view) (err error) {
			result, err = query(v)
			return err
		})
	})
	return result, err
}

// withState calls query with the state that the context asks for, and again for as long as it answers errRewound.
func (q *Queries) withState(ctx context.Context, query func(state) error) error {
	if moment, past := ctx.Value(momentKey{}).(Moment); past {
		return q.withPast(ctx, moment, query)
	}
	return q.fenced(ctx, func(head eventlog.Position) error { return query(state{head: head}) })
}

// fenced calls query once the read models have all that was acknowledged before the request.
// The query must check that again inside its own transaction, and answer errRewound if it does
// not hold: the projector commits asynchronously, so a Postgres crash can rewind what it has announced.
func (q *Queries) fenced(ctx context.Context, query func(head eventlog.Position) error) error {
	wait, cancel := context.WithTimeout(ctx, fenceTimeout)
	defer cancel()
	head, err := q.fence.position(wait)
	if err != nil {
		return err
	}
	for err = q.progress.Await(wait, head); err == nil; err = wait.Err() {
		if err = query(head); !errors.Is(err, errRewound) {
			return asFault(err)
		}
		time.Sleep(rewindPause)
	}
	return errBehind(err)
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

func errNoLog(cause error) error { return fault.Unavailable(cause, "the event store is not available") }

func errBehind(cause error) error {
	const behind = "the read models are behind the event log"
	switch {
	case postgres.DiskFull(cause):
		return fault.Unavailable(cause, behind+": the disk of Postgres is full")
	case fault.KindOf(cause) == fault.KindUnavailable:
		return fault.Unavailable(cause, behind+": %s", fault.Message(cause))
	}
	return fault.Unavailable(cause, behind)
}

func asFault(err error) error {
	switch {
	case err == nil || fault.KindOf(err) != fault.KindInternal:
		return err
	case errors.Is(err, eventlog.ErrUnavailable):
		return errNoLog(err)
	case postgres.Transient(err):
		return fault.Unavailable(err, "the database is not available")
	}
	return err
}
