package main

import (
	"github.com/custody/custody/commands/siem"
	"github.com/custody/custody/commands/sweep"
	"github.com/custody/custody/http/workbench"
)

func (app *application) wireSIEMs() sweep.SIEMs {
	siems := siem.New(app.store, app.blobs)
	app.apis.Workbench = append(app.apis.Workbench, &workbench.SIEMs{Queries: app.queries, Commands: siems})
	if app.guest != nil {
		return nil // a replay asks no one
	}
	return siem.Searcher{SIEMs: siems, Tables: app.queries, Client: app.outbound}.OfTenant
}
