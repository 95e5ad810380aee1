package main

import (
	"github.com/custody/custody/commands/sweep"
	"github.com/custody/custody/http/workbench"
)

func (app *application) wireSweeps() {
	sweeps := &sweep.Sweeps{Store: app.store, Blobs: app.blobs, Tables: app.queries}
	app.apis.Workbench = append(app.apis.Workbench, &workbench.Sweeps{Commands: sweeps})
}
