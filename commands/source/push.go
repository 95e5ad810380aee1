package source

import (
	"context"
	"time"

	"github.com/custody/custody/commands/job"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/sleep"
)

const (
	turnWait  = time.Minute
	turnCheck = 50 * time.Millisecond
)

// ErrOvertaken says that another edition has taken the turn. Call [Commands.Await], and compare again.
var ErrOvertaken = fault.Conflict("another edition of this source has just arrived: send this one again")

// MayPush refuses unless the source is one that is sent its bodies, and takes them now.
func (s Source) MayPush() error {
	switch {
	case s.Kind != events.SourcePush:
		return fault.Conflict("the source is of the kind %s, which is polled: only one of the kind push can be sent a body", s.Kind)
	case !s.Enabled:
		return errDisabled
	}
	return nil
}

var errDisabled = fault.Conflict("the source is disabled: enable it first")

// Await returns the source once the job that now has its turn has ended.
func (c *Commands) Await(ctx context.Context, by auth.Principal, id string) (Source, error) {
	s, err := c.Load(ctx, by, id)
	if err != nil {
		return s, err
	}
	return s, c.awaitJob(ctx, s)
}

func (c *Commands) awaitJob(ctx context.Context, s Source) error {
	for began := time.Now(); time.Since(began) < turnWait; {
		if busy, err := c.busy(ctx, s); err != nil || !busy {
			return err
		}
		if err := sleep.For(ctx, turnCheck); err != nil {
			return err
		}
	}
	return fault.Conflict("the source's last edition is still being decided: try again later")
}

func (c *Commands) busy(ctx context.Context, s Source) (bool, error) {
	if s.JobID == "" {
		return false, nil
	}
	last, err := job.Load(ctx, c.store.Log, s.JobID)
	return last.Status == "", err
}

// Push records that a source was sent a body, together with the events of its ingest, if there are any.
// An [events.IngestRequested] among them takes the turn. Seen is what [Commands.Await] returned before the body was compared.
func (c *Commands) Push(ctx context.Context, by auth.Principal, seen Source, ingest ...events.Event) error {
	_, err := c.folds.Decide(ctx, by, events.SourceStream(seen.ID), func(s Source) ([]events.Event, error) {
		if err := s.visibleTo(by); err != nil {
			return nil, err
		}
		if len(ingest) > 0 && s.JobID != seen.JobID {
			return nil, ErrOvertaken
		}
		return append([]events.Event{events.SourcePushed{SourceID: s.ID}}, ingest...), s.MayPush()
	})
	return err
}
