package main

import (
	"github.com/custody/custody/commands/sweep"
	"github.com/custody/custody/commands/work"
	"github.com/custody/custody/http/workbench"
)

// wireSweeps comes after the rules.
func (app *application) wireSweeps() {
	sweeps := &sweep.Sweeps{Store: app.store, Blobs: app.blobs, Tables: app.queries, Logger: app.logger}
	app.apis.Workbench = append(app.apis.Workbench, &workbench.Sweeps{Commands: sweeps})
	app.jobs = append(app.jobs, sweeps.Job(), work.HuntWithLogs(app.queries, app.ruleEngines, sweeps.Hunt))
}
