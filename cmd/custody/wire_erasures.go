package main

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/custody/custody/commands/erasure"
	"github.com/custody/custody/http/audit"
)

func (app *application) wireErasures(logs, samples retention) {
	erasures := erasure.New(app.store, app.blobs, app.blobLocks(), app.queries)
	erasures.Samples = app.queries
	app.apis.Workbench = append(app.apis.Workbench, &audit.Erasures{Queries: app.queries, Commands: erasures})
	if app.guest != nil {
		app.queries.OverPack()
		return // a replay changes nothing
	}
	app.jobs = append(app.jobs, erasures.Job())
	app.loops = append(app.loops, func(ctx context.Context) error {
		erasures.ExpireLogs(ctx, time.Duration(logs), app.logger)
		return nil
	})
	if samples > 0 {
		app.loops = append(app.loops, func(ctx context.Context) error {
			erasures.ExpireSamples(ctx, time.Duration(samples), app.logger)
			return nil
		})
	}
}

// packsAtOnce bounds the connections that packs hold for their locks, which would otherwise leave them none to read with.
const packsAtOnce = 4

// keepingBlobs returns what runs the writing of a pack while no blob can be deleted.
func (s *stores) keepingBlobs() func(context.Context, func() error) error {
	turns := semaphore.NewWeighted(packsAtOnce)
	return func(ctx context.Context, write func() error) error {
		if err := turns.Acquire(ctx, 1); err != nil {
			return err
		}
		defer turns.Release(1)
		return s.blobLocks().UsingAll(ctx, write)
	}
}
