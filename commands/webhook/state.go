// Package webhook keeps the URLs that a tenant has told of what happens, and delivers their messages.
//
// Nothing that raises an event knows of webhooks: the projector lists a message for each that asks for the event.
// A message is delivered at least once, always under one id, and a receiver that is slow delays no other.
package webhook

import (
	"cmp"
	"context"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/etag"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/storage/blob"
)

// Commands are the verbs of a webhook.
type Commands struct {
	store *commands.Store
	folds *commands.Folds[webhook]
	blobs *blob.Store
}

// New returns the commands over a store.
func New(store *commands.Store, blobs *blob.Store) *Commands {
	return &Commands{store: store, folds: commands.NewFolds[webhook](store), blobs: blobs}
}

// webhook is the fold of one webhook's stream.
type webhook struct {
	events.WebhookSettings
	id, tenant, credential string
	deleted                bool
	// revision is that of the last change to the settings.
	revision int64
}

// Evolve implements [commands.State].
func (w webhook) Evolve(e events.Recorded) webhook {
	switch d := e.Event.(type) {
	case events.WebhookCreated:
		w = webhook{WebhookSettings: d.WebhookSettings, id: d.WebhookID, tenant: e.Tenant, credential: d.Credential}
	case events.WebhookUpdated:
		w.WebhookSettings, w.revision = d.WebhookSettings, e.Revision
	case events.WebhookDisabled:
		w.Enabled, w.revision = false, e.Revision
	case events.WebhookDeleted:
		w.Enabled, w.deleted = false, true
	}
	return w
}

// visibleTo makes another tenant's webhook look like one that never was.
func (w webhook) visibleTo(by auth.Principal) error {
	if w.id == "" || w.deleted || w.tenant != by.Tenant {
		return fault.NotFound("no such webhook")
	}
	return nil
}

func (w webhook) mayChange(ctx context.Context, by auth.Principal) error {
	return cmp.Or(w.visibleTo(by), etag.Check(ctx, "webhook", etag.Of(w.revision)))
}

func (c *Commands) change(ctx context.Context, by auth.Principal, id string, decide func(webhook) ([]events.Event, error)) error {
	_, err := c.folds.Decide(ctx, by, events.WebhookStream(id), decide)
	return err
}
