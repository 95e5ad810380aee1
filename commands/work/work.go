// Package work runs jobs, in any number of processes at once.
//
// A read table suggests the next job; appending a claim to the job's stream takes it.
// All that a worker records goes on that stream at the revision it expects, so a step is
// recorded once and a job ends once, whoever crashes, stalls or cancels. A handler may be
// run again from its last step, so between two steps it must do nothing that cannot be repeated.
package work

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/ThreeDotsLabs/watermill"
	"github.com/ThreeDotsLabs/watermill/message"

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

// Kind is one kind of job and its handler.
type Kind struct {
	Name string
	// Slots is how many run at once in this process; 0 means [Config.Workers].
	Slots int
	// Run does the job, from [Job.Resume] on, and returns soon after its context ends.
	// An error or a panic fails the job, with [fault.Message] as the reason. After an error
	// of [fault.KindUnavailable] it is run again, from its last step.
	Run func(ctx context.Context, j *Job) (Done, error)
	// GiveUp, if set, ends what a job holds outside its own stream, before the job is failed. It may be called twice.
	GiveUp func(ctx context.Context, j *Job, reason string) error
}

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

	lease, poll, outage time.Duration
}

// Run claims and runs jobs until the context ends. It then stops those that are
// running and releases them, so that the next process takes them up at once.
func Run(ctx context.Context, c Config, kinds ...Kind) error {
	if c.Workers == 0 || len(kinds) == 0 {
		<-ctx.Done()
		return nil
	}
	c.lease, c.poll, c.outage = cmp.Or(c.lease, defaultLease), cmp.Or(c.poll, defaultPoll), cmp.Or(c.outage, defaultOutage)

	quiet := watermill.NewSlogLoggerWithLevelMapping(c.Logger, map[slog.Level]slog.Level{slog.LevelInfo: slog.LevelDebug})
	router, err := message.NewRouter(message.RouterConfig{CloseTimeout: time.Second}, quiet)
	if err != nil {
		return fmt.Errorf("make the router for jobs: %w", err)
	}
	claims := newSubscriber(c, kinds)
	for _, kind := range kinds {
		router.AddConsumerHandler(kind.Name, kind.Name, claims, func(m *message.Message) error {
			jobOf(m).attempt(m.Context(), kind)
			return nil
		})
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
