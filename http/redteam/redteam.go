// Package redteam serves the emulation API under /api/v1. Runs use the installation's
// own hosts, so every route is for the default tenant only.
package redteam

import (
	"cmp"
	"net/http"

	"github.com/google/uuid"

	"github.com/custody/custody/commands/engagement"
	"github.com/custody/custody/commands/run"
	"github.com/custody/custody/commands/scenario"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/queries"
)

// RedTeam holds what the routes call.
type RedTeam struct {
	Queries    *queries.Queries
	Scenarios  *scenario.Commands
	Runs       *run.Commands
	Engagement *engagement.Commands
	// KillKey, if set, is needed to kill and to lift.
	KillKey string
	// Replay is set where an audit pack is served, whose gates are those that it recorded.
	Replay bool
}

// Mount adds the routes.
func (x *RedTeam) Mount(a *api.API) {
	api.Handle(a, presentOnlyRoute("/health", "Check the API and the credential"), func(*api.Call, api.None) (serviceHealthJSON, error) {
		return serviceHealthJSON{Status: "ok", Service: "custody-redteam"}, nil
	})
	x.mountScenarios(a)
	x.mountRuns(a)
	x.mountIntel(a)
	x.mountExports(a)
	x.mountEngagement(a)
}

type serviceHealthJSON struct {
	Status  string `json:"status"`
	Service string `json:"service"`
}

func route(method, path string, status int, need auth.Permission, summary string) api.Route {
	return api.Route{
		Method: method, Path: path, Status: status, Need: need, Scope: auth.ScopeRedTeam, Tag: "Red team", Summary: summary,
		Guard: defaultTenantOnly,
	}
}

func readRoute(path, summary string) api.Route {
	return route(http.MethodGet, path, http.StatusOK, auth.RedTeamRead, summary)
}

// presentOnlyRoute is a read of what the binary holds, and not the log.
func presentOnlyRoute(path, summary string) api.Route {
	r := readRoute(path, summary)
	r.PresentOnly = true
	return r
}

func defaultTenantOnly(c *api.Call) error {
	if c.By.Tenant != auth.DefaultTenant {
		return fault.Forbidden("emulation runs on the installation's own hosts, so it is for the tenant %s only", auth.DefaultTenant)
	}
	return nil
}

type idPath struct {
	Text string `path:"id" doc:"A UUID"`
}

func (p idPath) id() string { return idOf(p.Text) }

// idOf reads a UUID. Any other text is the id of nothing, so that it is not found, as the specification has it.
func idOf(text string) string {
	id, _ := input.UUID("id", text) // the zero UUID takes the place of the error
	return cmp.Or(id, uuid.Nil.String())
}

// Window is embedded in the input of a list, which is whole without it.
type Window struct {
	Offset int  `query:"offset" minimum:"0"`
	Limit  *int `query:"limit" minimum:"1"`
}

func (w Window) query() queries.Window { return queries.Window(w) }

// applyWindow cuts a list that is made in memory.
func applyWindow[T any](w Window, list []T) []T {
	list = list[min(w.Offset, len(list)):]
	if w.Limit != nil {
		list = list[:min(*w.Limit, len(list))]
	}
	return list
}
