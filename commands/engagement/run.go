package engagement

import (
	"context"
	"errors"
	"time"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// maxLiveRuns bounds the queue, and with it the state that every decision copies.
const maxLiveRuns = 1000

// ErrOver means that a run has ended, was cancelled or was killed. A kill that has been lifted still counts.
var ErrOver = errors.New("the run is over")

// Queue asks for a run. If it has a gated step, it records the token that would authorise that now.
func (c *Commands) Queue(
	ctx context.Context, by auth.Principal, run events.RunQueued, gated bool,
) (tokenID string, at time.Time, err error) {
	after, err := c.decide(ctx, by, func(s Engagement) ([]events.Event, error) {
		run.TokenID = ""
		if gated && s.checkGates(c.Gates, commands.Now()) == nil {
			run.TokenID = s.Token.ID
		}
		return s.queue(run)
	})
	return run.TokenID, after.ChangedAt, err
}

func (s Engagement) queue(run events.RunQueued) ([]events.Event, error) {
	if err := s.Accepting(); err != nil {
		return nil, err
	}
	if len(s.runs) >= maxLiveRuns {
		return nil, fault.Throttled("%d runs are queued or running, which is the limit", maxLiveRuns)
	}
	return []events.Event{run}, nil
}

// Start marks a run as running, if it is not already. The error is [ErrOver] for one that must not be.
func (c *Commands) Start(ctx context.Context, by auth.Principal, runID string) error {
	_, err := c.decide(ctx, by, func(s Engagement) ([]events.Event, error) {
		if run, live := s.runs[runID]; !live {
			return nil, ErrOver
		} else if run.started {
			return nil, nil
		}
		return []events.Event{events.RunStarted{RunID: runID}}, nil
	})
	return err
}

// End ends a live run. The error is [ErrOver] for any other.
func (c *Commands) End(ctx context.Context, by auth.Principal, ended events.RunEnded) error {
	_, err := c.decide(ctx, by, func(s Engagement) ([]events.Event, error) {
		if _, live := s.runs[ended.RunID]; !live {
			return nil, ErrOver
		}
		return []events.Event{ended}, nil
	})
	return err
}

// Begin records the start of a step, and with it what the step opens. Only then may the step touch the host,
// and only while the returned context lasts. The error is [ErrOver], or a [fault.Forbidden] that names the shut gate.
func (c *Commands) Begin(
	ctx context.Context, by auth.Principal, step events.StepStarted, opens ...events.Event,
) (context.Context, context.CancelFunc, error) {
	after, err := c.decide(ctx, by, func(s Engagement) ([]events.Event, error) {
		batch, err := s.begin(step, c.Gates, commands.Now())
		return append(batch, opens...), err
	})
	if err != nil {
		return nil, nil, err
	}
	allowed, stop := context.WithCancelCause(ctx)
	go func() { stop(c.awaitStopReason(allowed, step, after)) }()
	return allowed, func() { stop(nil) }, nil
}

func (s Engagement) begin(step events.StepStarted, gates Gates, now time.Time) ([]events.Event, error) {
	switch run, live := s.runs[step.RunID]; {
	case !live:
		return nil, ErrOver
	case run.step >= step.Step:
		// The next attempt at the job will find the step begun, and record it as cut short.
		return nil, fault.Unavailable(nil, "another worker has started this step")
	case !step.Gated:
		return []events.Event{step}, nil
	}
	if err := s.checkGates(gates, now); err != nil {
		return nil, err
	}
	return []events.Event{
		events.StepAuthorized{RunID: step.RunID, TechniqueID: step.TechniqueID, TokenID: s.Token.ID, CheckedAt: now},
		step,
	}, nil
}

// awaitStopReason waits until a step that began in the state s may not go on, and says why.
func (c *Commands) awaitStopReason(ctx context.Context, step events.StepStarted, s Engagement) error {
	for {
		changed := c.changed.Next()
		if watched := c.watched.Load(); watched.Seen > s.Seen {
			s = *watched
		}
		if _, live := s.runs[step.RunID]; !live && s.Kill != nil {
			return errors.New("the kill switch was activated")
		} else if !live {
			return errors.New("the run was stopped")
		}
		var expiry <-chan time.Time
		if step.Gated {
			if err := s.checkGates(c.Gates, commands.Now()); err != nil {
				return err
			}
			expiry = time.After(time.Until(s.Token.ExpiresAt))
		}
		select {
		case <-changed:
		case <-expiry:
		case <-ctx.Done():
			return nil
		}
	}
}
