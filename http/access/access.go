// Package access says who is calling, and serves the routes for logins, tokens, users, keys and tenants.
//
// Every credential is checked against the head of the log, so a revocation holds from the next request,
// in every process. A store that is down never makes a credential look wrong. A secret is shown only
// in the answer that creates it.
package access

import (
	"net/http"

	"github.com/custody/custody/commands/key"
	logincmd "github.com/custody/custody/commands/login"
	"github.com/custody/custody/commands/tenant"
	"github.com/custody/custody/commands/user"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/session"
	"github.com/custody/custody/queries"
)

const (
	authTag  = "Auth"
	adminTag = "Admin"
)

// Access holds what the routes call.
type Access struct {
	Queries  *queries.Queries
	Users    *user.Commands
	Tenants  *tenant.Commands
	Keys     *key.Commands
	Logins   *logincmd.Commands
	Sessions *session.Store
	// SignOn is nil where there is no single sign-on.
	SignOn *SignOn
	// LoginRate is how many logins an address may try in a minute; 0 for any number.
	LoginRate int
	// IntakeKey and RedTeamKey are the built-in keys. An empty one opens nothing.
	IntakeKey, RedTeamKey string
}

// Mount adds the routes to an API whose prefix is /api.
func (x *Access) Mount(a *api.API) {
	x.mountLogin(a)
	x.mountDirectory(a)
}

func (x *Access) mountDirectory(a *api.API) {
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: "/auth/me", Tag: authTag, Need: api.AnyUser, PresentOnly: true,
		Summary: "Show the caller, with permissions and CSRF token",
	}, x.me)
	x.mountSignOn(a)
	x.mountTokens(a)
	x.mountUsers(a)
	x.mountKeys(a)
	x.mountTenants(a)
}

// idInput is the input of a route about one token, user or key.
type idInput struct {
	ID string `path:"id" format:"uuid"`
}

// managedInput is the input of an admin's list.
type managedInput struct {
	api.Paging
	TenantID string `query:"tenant_id" doc:"Only this tenant's. Without it, admins of default see every tenant's."`
}

// forbidCaching marks an answer that holds a secret.
func forbidCaching(c *api.Call) { c.Writer.Header().Set("Cache-Control", "no-store") }
