package main

import (
	"github.com/custody/custody/commands/graph"
	"github.com/custody/custody/commands/work"
	"github.com/custody/custody/http/workbench"
)

func (app *application) wireGraph() {
	app.apis.Workbench = append(
		app.apis.Workbench,
		&workbench.Builder{Queries: app.queries, Graphs: graph.New(app.store, app.investigations, app.queries)},
	)
	app.jobs = append(app.jobs, work.Build(app.queries), work.Expand(app.queries), work.Materialize(app.queries, app.ingests))
}
