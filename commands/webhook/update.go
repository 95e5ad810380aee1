package webhook

import (
	"cmp"
	"context"
	"reflect"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
)

// Update changes the settings that the edit names. They also hold for the messages that are waiting.
func (c *Commands) Update(ctx context.Context, by auth.Principal, id string, e Edit) error {
	var urlBlob string
	decide := func(w webhook) ([]events.Event, error) {
		if err := w.mayChange(ctx, by); err != nil {
			return nil, err
		}
		next, err := e.apply(w.WebhookSettings)
		next.URL = cmp.Or(urlBlob, next.URL)
		if err != nil || reflect.DeepEqual(next, w.WebhookSettings) {
			return nil, err
		}
		return []events.Event{events.WebhookUpdated{WebhookID: id, WebhookSettings: next}}, nil
	}
	if e.URL != nil {
		// A blob is for ever, so none is stored for an edit that would be refused.
		w, err := c.folds.Load(ctx, events.WebhookStream(id))
		if err != nil {
			return err
		}
		if _, err := decide(w); err != nil {
			return err
		}
		if urlBlob, err = c.blobs.PutSecret(ctx, []byte(e.url())); err != nil {
			return err
		}
	}
	return c.change(ctx, by, id, decide)
}

// Disable switches a webhook off in Custody's own name.
func (c *Commands) Disable(ctx context.Context, tenant, id, reason string) error {
	return c.change(ctx, auth.System(tenant), id, func(w webhook) ([]events.Event, error) { return w.disable(reason), nil })
}

func (w webhook) disable(reason string) []events.Event {
	if !w.Enabled {
		return nil
	}
	return []events.Event{events.WebhookDisabled{WebhookID: w.id, Reason: reason}}
}

// Delete ends a webhook, with the messages that it has not delivered.
func (c *Commands) Delete(ctx context.Context, by auth.Principal, id string) error {
	return c.change(ctx, by, id, func(w webhook) ([]events.Event, error) {
		return []events.Event{events.WebhookDeleted{WebhookID: id}}, w.mayChange(ctx, by)
	})
}
