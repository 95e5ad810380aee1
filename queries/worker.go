package queries

import (
	"context"
	"errors"
	"time"

	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/sleep"
)

const (
	// workerGrace spares the quick jobs, which are most, any look at the queue.
	workerGrace = time.Second
	// workerSilence is longer than it takes for a dead worker's job to be claimed again.
	workerSilence = 12 * time.Second
)

var errNoWorker = fault.Unavailable(nil, "no worker is taking jobs; start a process whose --workers is not 0")

// awaitJob is [await] for an answer that a job will give.
func awaitJob[T any](ctx context.Context, q *Queries, ask func(context.Context) (answer T, final bool, err error)) (T, error) {
	return whileWorked(ctx, q, func(ctx context.Context) (T, error) { return await(ctx, q, ask) })
}

// whileWorked runs a wait for a job, and ends it with errNoWorker if the queue stands still.
func whileWorked[T any](ctx context.Context, q *Queries, wait func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer time.AfterFunc(workerGrace, func() { cancel(q.watchWorkers(ctx)) }).Stop()
	answer, err := wait(ctx)
	if err != nil && errors.Is(context.Cause(ctx), errNoWorker) {
		err = errNoWorker
	}
	return answer, err
}

// watchWorkers returns errNoWorker once no lease has been taken or renewed, and the oldest job has not ended, for workerSilence.
// A worker that is busy renews its lease, so a long queue is not mistaken for this.
func (q *Queries) watchWorkers(ctx context.Context) error {
	for before := ""; ; {
		// A look that fails gives "", as an empty queue does, and proves nothing.
		now, _ := read(Arrived(ctx), q, anyTenant, func(v view) (state string, err error) {
			err = v.QueryRow(ctx, `SELECT concat(min(sequence), max(lease_until)) FROM job WHERE status IN ('pending', 'running')`).Scan(&state)
			return state, err
		})
		if now != "" && now == before {
			return errNoWorker
		}
		before = now
		if err := sleep.For(ctx, workerSilence); err != nil {
			return err
		}
	}
}
