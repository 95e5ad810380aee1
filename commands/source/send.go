package source

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/custody/custody/commands/ingest"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/feed"
)

// PushTerms completes the terms of a body that names a source with that source's settings, if it may be sent one.
func (c *Commands) PushTerms(ctx context.Context, by auth.Principal, t ingest.Terms) (ingest.Terms, error) {
	s, err := c.Load(ctx, by, t.SourceID)
	if err == nil {
		t.Options, err = t.Check()
	}
	if err != nil {
		return t, err
	}
	t.TLP, t.Expires = cmp.Or(t.TLP, s.TLP), s.ExpireAfterDays > 0
	if t.Format == feed.CSV {
		t.Column = cmp.Or(t.Column, s.Column)
	}
	return t, s.MayPush()
}

// Send ingests a body on the terms that [Commands.PushTerms] gave.
func (c *Commands) Send(
	ctx context.Context, by auth.Principal, ingests *ingest.Commands, t ingest.Terms, body io.Reader,
) (ingest.Accepted, error) {
	if t.Edition {
		return ingests.SendEdition(ctx, by, t, body, func(compare func() (events.IngestRequested, error)) error {
			return c.pushEdition(ctx, by, t.SourceID, compare)
		})
	}
	accepted, err := ingests.Send(ctx, by, t, body)
	if err != nil {
		return accepted, err
	}
	// The body is accepted by now, so a source that has been stopped meanwhile must not make this a refusal.
	_, err = c.folds.Decide(ctx, by, events.SourceStream(t.SourceID), func(s Source) ([]events.Event, error) {
		if !s.Enabled {
			return nil, nil
		}
		return []events.Event{events.SourcePushed{SourceID: s.ID}}, nil
	})
	return accepted, err
}

// pushEdition compares again whenever another edition has taken the turn. Each time one has, so all of them get there.
func (c *Commands) pushEdition(ctx context.Context, by auth.Principal, id string, compare func() (events.IngestRequested, error)) error {
	for {
		seen, err := c.Await(ctx, by, id)
		if err != nil {
			return err
		}
		request, err := compare()
		if err != nil {
			return err
		}
		if err := c.Push(ctx, by, seen, request); !errors.Is(err, ErrOvertaken) {
			return err
		}
	}
}
