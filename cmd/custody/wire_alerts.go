package main

import (
	"github.com/custody/custody/commands/alert"
	"github.com/custody/custody/commands/allowlist"
	"github.com/custody/custody/http/workbench"
)

type alertFlags struct {
	MaxAlerts int `default:"1000" help:"Most new alerts for a tenant in an hour. One more lists what was left."`
}

func (app *application) wireAlerts(f alertFlags) {
	app.alerts = alert.New(app.store, app.queries, f.MaxAlerts)
	app.jobs = append(app.jobs, app.alerts.Job(app.queries))
	app.triage = &alert.Triage{
		Alerts: app.alerts, Workspace: app.queries, Allowlist: allowlist.New(app.store, app.blobs),
		Investigations: app.investigations, Ingests: app.ingests,
	}
	app.apis.Workbench = append(app.apis.Workbench, &workbench.Alerts{Queries: app.queries, Triage: app.triage})
}
