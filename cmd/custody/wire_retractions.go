package main

import (
	"github.com/custody/custody/commands/retraction"
	"github.com/custody/custody/http/workbench"
)

func (app *application) wireRetractions() {
	retractions := retraction.New(app.store, app.queries)
	app.jobs = append(app.jobs, retractions.Job())
	app.apis.Workbench = append(app.apis.Workbench, &workbench.Retractions{Queries: app.queries, Commands: retractions})
}
