package main

import (
	"context"

	"github.com/custody/custody/commands/sweep"
	"github.com/custody/custody/commands/work"
	"github.com/custody/custody/http/workbench"
)

// wireSweeps comes after the rules and the alerts.
func (app *application) wireSweeps(f logFlags) {
	sweeps := &sweep.Sweeps{Store: app.store, Blobs: app.blobs, Tables: app.queries, SIEMs: app.wireSIEMs(), Logger: app.logger}
	app.apis.Workbench = append(app.apis.Workbench, &workbench.Sweeps{Commands: sweeps})
	lookbacks := &sweep.Lookbacks{Sweeps: sweeps, Tables: app.queries, Alerts: app.alerts}
	app.jobs = append(app.jobs, sweeps.Job(), lookbacks.Job(), work.HuntWithLogs(app.queries, app.ruleEngines, sweeps.Hunt, app.sampleScans()))
	if app.guest != nil || f.LogRetention == 0 {
		return
	}
	app.loops = append(app.loops, func(ctx context.Context) error {
		lookbacks.Schedule(ctx, app.projector.Advanced)
		return nil
	})
}
