package job

import (
	"context"
	"errors"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// Cancel ends a job that is pending or running. The steps that it has made stay, and its
// worker can add no other. The caller has seen that the job exists and is theirs to cancel.
//
// It races a worker that may append all the time, so it reads only the stream's
// last event, and tries again at once for as long as the context lasts.
func (c *Commands) Cancel(ctx context.Context, by auth.Principal, jobID string) error {
	for {
		state, err := load(ctx, c.store.Log, jobID, func(events.Event) bool { return true })
		if err != nil {
			return err
		}
		batch, err := state.Cancel()
		if err != nil {
			return err
		}
		if _, err := c.store.Append(ctx, by, events.JobStream(jobID), state.Revision, batch...); !errors.Is(err, eventlog.ErrConflict) {
			return err
		}
	}
}

// Cancel ends the job, whoever holds it.
func (s State) Cancel() ([]events.Event, error) {
	if s.Status != "" {
		return nil, fault.Conflict("the job has already ended, with the status %s", s.Status)
	}
	return []events.Event{events.JobEnded{JobID: s.ID, Status: events.JobCancelled}}, nil
}
