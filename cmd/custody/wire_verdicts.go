package main

import (
	"context"

	"github.com/custody/custody/commands/sample"
	"github.com/custody/custody/commands/verdict"
)

// wireVerdicts comes after the alerts.
func (app *application) wireVerdicts(samples *sample.Commands) *verdict.Commands {
	app.triage.Samples = samples
	verdicts := &verdict.Commands{Store: app.store, Tables: app.queries, Alerts: app.alerts, Logger: app.logger}
	if app.guest == nil {
		app.loops = append(app.loops, func(ctx context.Context) error {
			verdicts.Review(ctx, app.projector.Advanced)
			return nil
		})
	}
	return verdicts
}
