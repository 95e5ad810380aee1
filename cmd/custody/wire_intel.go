package main

import (
	"github.com/custody/custody/commands/allowlist"
	"github.com/custody/custody/commands/tag"
	"github.com/custody/custody/http/workbench"
)

func (app *application) wireIntel() {
	app.apis.Workbench = append(app.apis.Workbench, &workbench.Intel{
		Queries: app.queries, Ingests: app.ingests, Tags: tag.New(app.store, app.queries), Allowlist: allowlist.New(app.store, app.blobs),
	})
}
