// Package workbench is the analysts' API under /api. Service keys open nothing here.
package workbench

import (
	"github.com/custody/custody/commands/investigation"
	"github.com/custody/custody/commands/job"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/queries"
)

// Workbench holds what the routes call.
type Workbench struct {
	Queries        *queries.Queries
	Investigations *investigation.Commands
	Jobs           *job.Commands
}

// Mount adds the routes.
func (w *Workbench) Mount(a *api.API) {
	w.mountInvestigations(a)
	w.mountEvidence(a)
	w.mountGraph(a)
	w.mountObjects(a)
	w.mountJobs(a)
	w.mountChanges(a)
	w.mountNames(a)
	w.mountOverview(a)
}
