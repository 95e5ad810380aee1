package source

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/etag"
	"github.com/custody/custody/internal/platform/fault"
)

// Update changes the settings that the edit names. A move to another origin drops the credential, unless it brings one.
// Kind is empty, or else the source's own.
func (c *Commands) Update(ctx context.Context, by auth.Principal, id, kind string, e Edit) error {
	var secret string
	decide := func(s Source) ([]events.Event, error) {
		if err := s.mayChange(ctx, by); err != nil {
			return nil, err
		}
		if kind != "" && !strings.EqualFold(kind, s.Kind) {
			return nil, fault.Invalid("a source's kind cannot change: add another source")
		}
		return s.update(e, secret, commands.Now())
	}
	if e.Credential.Value != nil {
		// A blob is for ever, so none is stored for an edit that would be refused.
		s, err := c.Load(ctx, by, id)
		if err != nil {
			return err
		}
		if _, err := decide(s); err != nil {
			return err
		}
		if secret, err = c.keep(ctx, e.Credential.Value); err != nil {
			return err
		}
	}
	_, err := c.folds.Decide(ctx, by, events.SourceStream(id), decide)
	return err
}

func (s Source) update(e Edit, secret string, now time.Time) (_ []events.Event, err error) {
	was := s.SourceSettings
	if s.SourceSettings, err = e.apply(s.Kind, was, secret); err != nil || s.SourceSettings == was {
		return nil, err
	}
	// A new address or credential may mend what failed, so it also ends the back-off.
	if s.Enabled != was.Enabled || s.IntervalMinutes != was.IntervalMinutes || s.URL != was.URL || s.Credential != was.Credential {
		s.nextPollAt = s.plan(now, s.interval())
	}
	return []events.Event{events.SourceUpdated{SourceID: s.ID, SourceSettings: s.SourceSettings, NextPollAt: s.nextPollAt}}, nil
}

// Delete stops a source for good. Its objects stay.
func (c *Commands) Delete(ctx context.Context, by auth.Principal, id string) error {
	_, err := c.folds.Decide(ctx, by, events.SourceStream(id), func(s Source) ([]events.Event, error) {
		return []events.Event{events.SourceDeleted{SourceID: id}}, s.mayChange(ctx, by)
	})
	return err
}

// mayChange goes by a tag that only the settings move, so that a poll never makes an edit stale.
func (s Source) mayChange(ctx context.Context, by auth.Principal) error {
	return cmp.Or(s.visibleTo(by), etag.Check(ctx, "source", etag.Of(s.revision)))
}
