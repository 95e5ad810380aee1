// Package runner claims and runs jobs, in any number of processes at once. It knows no kind of job:
// a handler needs only [NewKind], [Job], [Step] and [Done], and package work shows how one is written.
//
// A read table suggests the next job; appending a claim to the job's stream takes it.
// All that a worker records goes on that stream at the revision it expects, so a step is
// recorded once and a job ends once, whoever crashes, stalls or cancels. A handler may be
// run again from its last step, so between two steps it must do nothing that cannot be repeated.
package runner

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/platform/jobqueue"
	"github.com/custody/custody/internal/storage/blob"
)

const (
	// defaultLease and defaultPoll add up to the longest that a dead process's job waits.
	defaultLease = 8 * time.Second
	defaultPoll  = time.Second
	// defaultOutage is how long one attempt waits for a store that is down.
	defaultOutage = 5 * time.Minute
	// stopLimit is how long handlers have to return at shutdown. The lease of one that does not runs out.
	stopLimit = 12 * time.Second
)

// Queue suggests jobs, the most urgent of each kind first.
type Queue interface {
	NextJobs(ctx context.Context, demand jobqueue.Demand) ([]jobqueue.Entry, error)
}

// Projector tells how far the read models are.
type Projector interface {
	// Await returns once they have reached the position.
	Await(ctx context.Context, position eventlog.Position) error
	// Queued returns a channel that is closed when a job next becomes free to claim.
	Queued() <-chan struct{}
}

// Config is what the workers of one process need.
type Config struct {
	Store *commands.Store
	// Blobs takes the results that are too large for an event.
	Blobs     *blob.Store
	Queue     Queue
	Projector Projector
	// Workers is the number of slots of a kind that names none. With 0 no job is run, of any kind.
	Workers int
	Logger  *slog.Logger
	// Metrics, if set, is given the number and duration of attempts, by kind.
	Metrics prometheus.Registerer

	lease, poll, outage time.Duration
}

// Run claims and runs jobs until the context ends. It then stops those that are
// running and releases them, so that the next process takes them up at once.
func Run(ctx context.Context, c Config, kinds ...Kind) error {
	if c.Workers == 0 || len(kinds) == 0 {
		<-ctx.Done()
		return nil
	}
	c.lease = cmp.Or(c.lease, defaultLease)
	c.poll = cmp.Or(c.poll, defaultPoll)
	c.outage = cmp.Or(c.outage, defaultOutage)

	claims := newSubscriber(c, kinds)
	router, err := newRouter(c, claims)
	if err != nil {
		return err
	}

	// The router outlives the claim loop, so that every claim reaches a handler that can release it.
	routing, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	go func() {
		select {
		case <-router.Running():
			claims.run(ctx)
		case <-routing.Done():
		}
		stop()
		_ = claims.Close() // it cannot fail
	}()
	return router.Run(routing)
}
