package source

import (
	"context"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
)

// Draft returns the source that [Commands.Create] would make, without an id or a credential.
func Draft(by auth.Principal, kind string, e Edit) (s Source, err error) {
	s.Tenant = by.Tenant
	if s.Kind, err = readKind(kind); err != nil {
		return s, err
	}
	s.SourceSettings, err = e.apply(s.Kind, events.SourceSettings{IntervalMinutes: defaultInterval, Enabled: true}, "")
	return s, err
}

// Create adds a source and returns its id. Nothing is fetched until an interval has passed, or someone asks.
func (c *Commands) Create(ctx context.Context, by auth.Principal, kind string, e Edit) (string, error) {
	s, err := Draft(by, kind, e)
	if err != nil {
		return "", err
	}
	if s.Credential, err = c.keep(ctx, e.Credential.Value); err != nil {
		return "", err
	}
	created := events.SourceCreated{
		SourceID: commands.NewID(ctx), Kind: s.Kind, SourceSettings: s.SourceSettings,
		NextPollAt: s.plan(commands.Now(), s.interval()),
	}
	_, err = c.store.Append(ctx, by, events.SourceStream(created.SourceID), eventlog.NoStream, created)
	return created.SourceID, err
}
