package main

import (
	"github.com/custody/custody/commands/report"
	"github.com/custody/custody/commands/work"
	"github.com/custody/custody/http/workbench"
)

func (app *application) wireReports() {
	reports := report.New(app.store, app.blobs, app.investigations)
	reports.Workspace = app.queries.Workspace
	app.jobs = append(app.jobs, work.Report(app.queries, reports))
	app.apis.Workbench = append(app.apis.Workbench, &workbench.Reports{Queries: app.queries, Reports: reports})
}
