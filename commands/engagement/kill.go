package engagement

import (
	"context"
	"errors"
	"strings"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/truncate"
)

const maxReason = 2000

// Kill ends the token, every live run and every open drill. It reads nothing before it appends,
// and text that is too long is cut rather than refused.
func (c *Commands) Kill(ctx context.Context, by auth.Principal, reason, operator string) (Kill, error) {
	s := *c.watched.Load()
	killed := events.EngagementKilled{
		Reason:   truncate.BytesReplacingInvalid(strings.TrimSpace(reason), maxReason),
		Operator: truncate.BytesReplacingInvalid(strings.TrimSpace(operator), maxReason),
	}
	appended, err := c.store.Append(context.WithoutCancel(ctx), by, events.EngagementStream, eventlog.AnyRevision, killed)
	if errors.Is(err, eventlog.ErrUnavailable) {
		return c.ensureKilled(context.WithoutCancel(ctx), by, killed)
	} else if err != nil {
		return Kill{}, err
	}
	// What it ended is known only now that it has its place in the stream.
	for record, err := range c.store.Log.Read(ctx, events.EngagementStream, s.Seen, int(appended.Revision+1-s.Seen)) {
		if err != nil {
			return Kill{}, fault.Unavailable(err, "the kill is recorded, but what it ended could not be counted")
		}
		e, err := events.Decode(record.Stored)
		if err != nil {
			return Kill{}, commands.Explain(err)
		}
		s = s.Evolve(e)
	}
	return *s.Kill, nil
}

// ensureKilled follows an append whose outcome is unknown. At an exact revision, the log's client can repeat it safely.
func (c *Commands) ensureKilled(ctx context.Context, by auth.Principal, killed events.EngagementKilled) (Kill, error) {
	s, err := c.decide(ctx, by, func(s Engagement) ([]events.Event, error) {
		if s.Kill != nil {
			return nil, nil
		}
		return []events.Event{killed}, nil
	})
	if err != nil {
		return Kill{}, err
	}
	return *s.Kill, nil
}

// Lift allows new runs and tokens again. While the switch is not active it does nothing.
func (c *Commands) Lift(ctx context.Context, by auth.Principal) error {
	_, err := c.decide(ctx, by, func(s Engagement) ([]events.Event, error) {
		if s.Kill == nil {
			return nil, nil
		}
		return []events.Event{events.EngagementLifted{}}, nil
	})
	return err
}

// Accepting refuses while the kill switch is active.
func (s Engagement) Accepting() error {
	if s.Kill != nil {
		return fault.Conflict("the kill switch is active; lift it first")
	}
	return nil
}
