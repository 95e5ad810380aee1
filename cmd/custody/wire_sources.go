package main

import (
	"context"

	"github.com/custody/custody/commands/polling"
	"github.com/custody/custody/commands/source"
	"github.com/custody/custody/commands/work"
	"github.com/custody/custody/http/workbench"
	"github.com/custody/custody/internal/intel/poll"
	"github.com/custody/custody/internal/intel/stix"
)

func (app *application) wireSources(limits stix.Limits) {
	sources := source.New(app.store, app.blobs)
	polls := &polling.Polls{
		Sources: sources, Ingests: app.ingests, Log: app.store.Log, Tables: app.queries,
		Fetcher: poll.Fetcher{Client: app.outbound, Limits: limits},
	}
	app.apis.Workbench = append(app.apis.Workbench, &workbench.Sources{Queries: app.queries, Commands: sources, Polls: polls})
	if app.guest != nil {
		return // a replay fetches nothing
	}
	app.jobs = append(app.jobs, polls.Job(work.IngestHandler(app.ingests, app.queries, app.logger)))
	app.loops = append(app.loops, func(ctx context.Context) error {
		polls.Schedule(ctx, app.logger)
		return nil
	})
}
