package webhook

import (
	"cmp"
	"context"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/detection/notice"
	"github.com/custody/custody/internal/detection/severity"
	"github.com/custody/custody/internal/intel/stix"
)

// Create adds a webhook, and returns its id and the secret that is shown this once.
func (c *Commands) Create(ctx context.Context, by auth.Principal, e Edit) (id, secret string, err error) {
	e.URL, e.Events = cmp.Or(e.URL, new("")), cmp.Or(e.Events, new([]string)) // these have no default
	created := events.WebhookCreated{WebhookID: commands.NewID(ctx)}
	created.WebhookSettings, err = e.apply(events.WebhookSettings{
		Format: notice.Standard, MinSeverity: severity.Levels()[0], MaxTLP: stix.Green.String(), Enabled: true,
	})
	if err != nil {
		return "", "", err
	}
	if created.URL, err = c.blobs.PutSecret(ctx, []byte(e.url())); err != nil {
		return "", "", err
	}
	if created.Credential, err = c.blobs.PutSecret(ctx, notice.NewKey()); err != nil {
		return "", "", err
	}
	w, err := c.folds.Decide(ctx, by, events.WebhookStream(created.WebhookID), func(webhook) ([]events.Event, error) {
		return []events.Event{created}, nil
	})
	if err != nil {
		return "", "", err
	}
	// A request that was resumed has the key of its first attempt.
	key, err := c.blobs.GetSecret(ctx, w.credential)
	return w.id, notice.Key(key).Secret(), err
}
