package main

import (
	"github.com/custody/custody/commands/gap"
	"github.com/custody/custody/commands/work"
	"github.com/custody/custody/http/workbench"
)

func (app *application) wireGaps() {
	app.jobs = append(app.jobs, work.Gaps(app.queries))
	app.apis.Workbench = append(app.apis.Workbench,
		&workbench.Gaps{Commands: gap.New(app.store, app.investigations)},
		&workbench.Bundles{Queries: app.queries},
	)
}
