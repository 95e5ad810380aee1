package workbench

import (
	"github.com/custody/custody/commands/investigation"
	"github.com/custody/custody/commands/preference"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/queries"
)

// Notebook holds what the routes of hypotheses, notes, tasks, the timeline and preferences call.
type Notebook struct {
	Queries     *queries.Queries
	Entries     *investigation.Notebook
	Preferences *preference.Commands
}

// Mount adds the routes.
func (n *Notebook) Mount(a *api.API) {
	n.mountHypotheses(a)
	n.mountNotes(a)
	n.mountTasks(a)
	n.mountTimeline(a)
	n.mountPreferences(a)
}
