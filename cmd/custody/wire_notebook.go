package main

import (
	"github.com/custody/custody/commands/investigation"
	"github.com/custody/custody/commands/preference"
	"github.com/custody/custody/http/workbench"
)

func (app *application) wireNotebook() {
	app.apis.Workbench = append(app.apis.Workbench, &workbench.Notebook{
		Queries:     app.queries,
		Entries:     investigation.NewNotebook(app.investigations, app.queries),
		Preferences: preference.New(app.store, app.blobs),
	})
}
