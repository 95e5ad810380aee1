// Package queries is the read side. Every query sees all that was acknowledged before it
// began, in any process, or answers that the read models are behind; never something older.
//
// Queries name no schema and read no clock, so under [AsOf] the same SQL runs over a past state.
package queries

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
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
	analyses   *sharedRead[tenantAnalysis]
	changes    changeFeed
	watched    watchIndexes
	// overPack is set in a replay.
	overPack bool
	// followers counts the streams of the history.
	followers atomic.Int64
	// These bound the followers that are reading a page, and the reads of large objects.
	following, largeReads *semaphore.Weighted
}

// New returns the queries over a pool whose search path is the read models' schema.
func New(pool *pgxpool.Pool, log *eventlog.Reader, blobs *blob.Store, progress Progress, past Past) *Queries {
	return &Queries{
		pool: pool, log: log, blobs: blobs, progress: progress, past: past,
		principals: newPrincipals(), allowlists: newAllowlists(),
		analyses: newAnalysisRead(), fence: fence{head: log.Head},
		following: semaphore.NewWeighted(readingFollowers), largeReads: semaphore.NewWeighted(largeAtOnce),
	}
}

// view is one snapshot of the read models, at or past the fence.
type view struct {
	pgx.Tx
	// sequence is that of the last event in the snapshot.
	sequence int64
	position eventlog.Position
	blocked  []string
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
	} else {
		err = q.fenced(ctx, func(head eventlog.Position) error {
			return q.snapshot(ctx, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, tenant, reaches(head), run)
		})
	}
	return result, err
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

func reaches(head eventlog.Position) func(view) bool {
	return func(v view) bool { return v.position.Compare(head) >= 0 }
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
		v, err := scanView(tx.QueryRow(ctx, `SELECT `+checkpointColumns+` FROM checkpoint`))
		v.Tx = tx
		if err == nil {
			err = v.checkReadable(tenant, fits)
		}
		if err != nil {
			return err
		}
		return query(v)
	})
}

const checkpointColumns = `commit_position, prepare_position, sequence, blocked_tenants`

// scanView reads a row that starts with checkpointColumns.
func scanView(row pgx.Row, further ...any) (v view, err error) {
	err = row.Scan(append([]any{&v.position.Commit, &v.position.Prepare, &v.sequence, &v.blocked}, further...)...)
	if errors.Is(err, pgx.ErrNoRows) {
		return v, errRewound // a rebuild swapped the tables in after this snapshot began
	}
	return v, err
}

// checkReadable refuses a state that must not be shown.
func (v view) checkReadable(tenant string, fits func(view) bool) error {
	switch {
	case !fits(v):
		return errRewound
	case tenant != anyTenant && slices.Contains(v.blocked, tenant):
		return fault.Unavailable(nil, "an event that concerns this tenant's access or markings could not be applied; /readyz names it")
	}
	return nil
}

func errNoLog(cause error) error { return fault.Unavailable(cause, "the event store is not available") }

func errBehind(cause error) error {
	return fault.Unavailable(cause, "the read models are behind the event log")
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
