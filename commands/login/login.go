// Package login records logins, logouts and failed attempts for the audit trail.
// Each has a stream of its own, so none can conflict with another.
package login

import (
	"context"
	"net/netip"

	"github.com/google/uuid"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
)

// Commands records logins.
type Commands struct{ store *commands.Store }

// New returns the commands over a store.
func New(store *commands.Store) *Commands { return &Commands{store: store} }

// LoggedIn records that a user gave the right password, or signed on.
func (c *Commands) LoggedIn(ctx context.Context, by auth.Principal, from netip.Addr) error {
	return c.record(ctx, by, events.LoggedIn{UserID: by.ID, Address: from.String()})
}

// Failed records a refused login. It is always the default tenant's, since any other would say whose name was typed.
func (c *Commands) Failed(ctx context.Context, from netip.Addr) error {
	return c.record(ctx, auth.System(auth.DefaultTenant), events.LoginFailed{Address: from.String()})
}

// LoggedOut records that a user ended a login.
func (c *Commands) LoggedOut(ctx context.Context, by auth.Principal) error {
	return c.record(ctx, by, events.LoggedOut{UserID: by.ID})
}

func (c *Commands) record(ctx context.Context, by auth.Principal, event events.Event) error {
	_, err := c.store.Append(ctx, by, events.LoginStream(uuid.NewString()), eventlog.NoStream, event)
	return err
}
