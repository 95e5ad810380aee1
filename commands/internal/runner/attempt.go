package runner

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/sleep"
)

// inlineResult is the size above which a result goes to a blob.
const inlineResult = 64 << 10

// attempt calls handle under a lease, and records what came of it. The context ends at shutdown.
// It returns nil only if the job has ended in success.
func (j *Job) attempt(ctx context.Context, handle func(context.Context) error) error {
	j.running, j.interrupt = context.WithCancelCause(commands.CausedBy(ctx, j.Request))
	var renewing sync.WaitGroup
	renewing.Go(func() { j.keepLease(j.running) })
	cause := j.runThroughOutages(j.running, handle)
	j.interrupt(nil)
	renewing.Wait()

	j.mu.Lock()
	defer j.mu.Unlock()
	if cause == nil {
		cause = j.succeed(ctx, j.done)
	}
	if cause == nil {
		return nil
	}
	switch err := j.failOrRelease(ctx, cause); {
	case errors.Is(err, eventlog.ErrConflict):
		j.logger.Info("a job was cancelled or taken over")
	case err != nil:
		j.logger.Warn("a job was interrupted, and will be taken up again", "error", err)
	}
	return cause
}

// runThroughOutages waits out a store that is down, and runs the handler again from its last step.
// Keeping the lease and the slot meanwhile keeps an outage from using up the attempts of every job in the queue.
func (j *Job) runThroughOutages(ctx context.Context, handle func(context.Context) error) error {
	for waited := time.Duration(0); ; {
		stepped := j.stepped
		err := handle(ctx)
		if j.stepped != stepped {
			waited = 0
		}
		if !unavailable(err) || waited >= j.config.outage {
			return err
		}
		pause := j.config.poll + waited/10
		if sleep.For(ctx, pause) != nil {
			return err
		}
		waited += pause
		j.mu.Lock()
		j.Resume = j.state.Resume
		j.mu.Unlock()
	}
}

// run calls the kind's handler, and keeps what it returns for the job's end.
func (j *Job) run(ctx context.Context) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	j.done, err = j.kind.Run(ctx, j)
	return err
}

// keepLease renews the lease whenever a third of it has skipped in silence.
// That is also how a silent job learns that it was cancelled.
func (j *Job) keepLease(ctx context.Context) {
	for {
		wait, err := j.renewIfDue(ctx)
		if err != nil {
			return
		}
		if sleep.For(ctx, wait) != nil {
			return
		}
	}
}

func (j *Job) renewIfDue(ctx context.Context) (wait time.Duration, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	lease := j.config.lease
	if wait := time.Until(j.state.LeaseUntil) - lease*2/3; wait > 0 {
		return min(wait, lease/3), nil
	}
	renewed := events.JobRenewed{JobID: j.ID, LeaseUntil: commands.Now().Add(lease)}
	return lease / 3, j.append(ctx, auth.System(j.Request.Tenant), renewed)
}

// failOrRelease is called with mu held. An error means that it did neither, or cannot know.
func (j *Job) failOrRelease(ctx context.Context, cause error) error {
	switch {
	case j.lost != nil:
		return j.lost
	case ctx.Err() != nil:
		return j.append(ctx, auth.System(j.Request.Tenant), events.JobReleased{JobID: j.ID})
	case unavailable(cause):
		// A release would retry at once and for ever. Letting the lease run out spaces the attempts, and counts them.
		return cause
	}
	j.logger.Error("a job failed", "error", cause)
	reason := CutText(fault.Message(cause))
	if err := j.giveUp(ctx, reason); err != nil {
		return err
	}
	return j.append(ctx, j.Requester(), j.state.Fail(reason)...)
}

func (j *Job) giveUp(ctx context.Context, reason string) error {
	if j.kind.GiveUp == nil {
		return nil
	}
	return j.kind.GiveUp(commands.CausedBy(ctx, j.Request), j, reason)
}

func (j *Job) succeed(ctx context.Context, done Done) (err error) {
	ended := events.JobEnded{JobID: j.ID, Status: events.JobSuccess}
	if done.Result != nil {
		if ended.Result, err = Encode(done.Result); err != nil {
			return err
		}
	}
	if len(ended.Result) > inlineResult {
		if ended.ResultBlob, err = j.config.Blobs.Put(ctx, ended.Result); err != nil {
			return err
		}
		ended.Result = nil
	}
	batch := slices.Clip(done.Output)
	if j.state.Progress < 1 {
		// Whoever watches sees the progress reach 1.
		if batch, err = j.eventsOf(Step{Output: batch, Progress: 1, Message: "finished"}); err != nil {
			return err
		}
	}
	return j.append(ctx, j.Requester(), append(batch, ended)...)
}
