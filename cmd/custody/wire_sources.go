package main

import (
	"context"

	"github.com/custody/custody/commands/polling"
	"github.com/custody/custody/commands/source"
	"github.com/custody/custody/http/workbench"
)

func (app *application) wireSources() {
	sources := source.New(app.store, app.blobs)
	polls := &polling.Polls{Sources: sources, Tables: app.queries}
	app.apis.Workbench = append(app.apis.Workbench, &workbench.Sources{Queries: app.queries, Commands: sources, Polls: polls})
	if app.guest != nil {
		return // a replay fetches nothing
	}
	app.loops = append(app.loops, func(ctx context.Context) error {
		polls.Schedule(ctx, app.logger)
		return nil
	})
}
