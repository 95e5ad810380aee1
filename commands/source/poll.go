package source

import (
	"context"
	"time"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// RequestPoll starts a poll and returns its job, or else that of the poll which is under way.
func (c *Commands) RequestPoll(ctx context.Context, by auth.Principal, id string, force bool) (jobID string, _ error) {
	s, err := c.Load(ctx, by, id)
	// A poll that has its outcome is about to end, and is too old an answer to this request.
	if err == nil && s.outcome != nil {
		err = c.awaitJob(ctx, s)
	}
	if err != nil {
		return "", err
	}
	jobID = commands.NewID(ctx)
	after, err := c.folds.Decide(ctx, by, events.SourceStream(id), func(s Source) ([]events.Event, error) {
		if err := s.MayPoll(by); err != nil {
			return nil, err
		}
		busy, err := c.busy(ctx, s)
		switch {
		case err != nil:
			return nil, err
		case !busy:
			return s.request(jobID, force, commands.Now()), nil
		case force:
			return nil, fault.Conflict("a poll of this source is under way: force the next one when it has ended")
		}
		return nil, nil
	})
	return after.JobID, err
}

// PollIfDue starts a poll if its time has come. Of several processes that find so, one does.
func (c *Commands) PollIfDue(ctx context.Context, tenant, id string) error {
	jobID := commands.NewID(ctx)
	_, err := c.folds.Decide(ctx, auth.System(tenant), events.SourceStream(id), func(s Source) ([]events.Event, error) {
		now := commands.Now()
		if s.nextPollAt.IsZero() || s.nextPollAt.After(now) {
			return nil, nil
		}
		if busy, err := c.busy(ctx, s); err != nil || busy {
			return nil, err
		}
		return s.request(jobID, false, now), nil
	})
	return err
}

// MayPoll refuses unless the source is one that is fetched, and may be now.
func (s Source) MayPoll(by auth.Principal) error {
	switch err := s.visibleTo(by); {
	case err != nil:
		return err
	case s.Kind == events.SourcePush:
		return fault.Conflict("a source of the kind push is not polled: send its bodies to /ingest?source_id=%s", s.ID)
	case !s.Enabled:
		return errDisabled
	}
	return nil
}

func (s Source) request(jobID string, force bool, now time.Time) []events.Event {
	return []events.Event{events.PollRequested{SourceID: s.ID, JobID: jobID, Force: force, NextPollAt: s.plan(now, s.interval())}}
}

func (s Source) interval() time.Duration { return time.Duration(s.IntervalMinutes) * time.Minute }

// plan returns the time of the next poll, which is zero if there is to be none.
func (s Source) plan(now time.Time, wait time.Duration) time.Time {
	if !s.Enabled || s.Kind == events.SourcePush {
		return time.Time{}
	}
	return now.Add(wait).Truncate(time.Microsecond)
}
