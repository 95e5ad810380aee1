package main

import (
	"context"
	"time"

	"github.com/custody/custody/commands/webhook"
	"github.com/custody/custody/http/ui"
	"github.com/custody/custody/http/workbench"
)

// maxWebhookCall is the least that Standard Webhooks recommends.
const maxWebhookCall = 15 * time.Second

func (app *application) wireWebhooks(origin string, timeout time.Duration) {
	webhooks := webhook.New(app.store, app.blobs)
	sender := &webhook.Sender{
		Webhooks: webhooks, Tables: app.queries, Client: app.outbound, Timeout: min(timeout, maxWebhookCall), Origin: origin + ui.Prefix,
	}
	app.apis.Workbench = append(app.apis.Workbench, &workbench.Webhooks{Queries: app.queries, Commands: webhooks, Sender: sender})
	if app.guest != nil {
		return // a replay sends nothing
	}
	app.loops = append(app.loops, func(ctx context.Context) error {
		sender.Run(ctx, app.projector.Advanced, app.logger)
		return nil
	})
}
