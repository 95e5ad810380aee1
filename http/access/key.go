package access

import (
	"net/http"
	"time"

	"github.com/custody/custody/commands/key"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/queries"
)

func (x *Access) mountKeys(a *api.API) {
	api.Handle(a, api.Route{
		Method: http.MethodPost, Path: "/admin/keys", Tag: adminTag, Need: auth.AdminUsers, Status: http.StatusCreated,
		Summary: "Create a service key, which is shown this once",
	}, x.createKey)
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: "/admin/keys", Tag: adminTag, Need: auth.AdminUsers,
		Summary: "List the service keys that you manage",
	}, x.listKeys)
	api.Handle(a, api.Route{
		Method: http.MethodDelete, Path: "/admin/keys/{id}", Tag: adminTag, Need: auth.AdminUsers, Status: http.StatusNoContent,
		Summary: "Revoke a service key",
	}, x.revokeKey)
}

type keyJSON struct {
	KeyID     string        `json:"key_id"`
	Key       string        `json:"key,omitempty" doc:"Only in the answer that creates it."`
	Name      string        `json:"name"`
	Scopes    []auth.Scope  `json:"scopes"`
	Producer  auth.Producer `json:"producer"`
	MaxTLP    string        `json:"max_tlp"`
	TenantID  string        `json:"tenant_id"`
	CreatedAt time.Time     `json:"created_at"`
}

type keyInput struct {
	Body struct {
		Name     string   `json:"name"`
		Scopes   []string `json:"scopes" enum:"intake,ingest,redteam,taxii,blocklist,metrics" byHandler:"enum"`
		Producer string   `json:"producer,omitempty" enum:"addon,ai,platform" default:"addon" byHandler:"enum,default"`
		MaxTLP   string   `json:"max_tlp,omitempty" enum:"clear,green,amber,amber+strict,red" default:"green" byHandler:"enum,default"`
		Tenant   string   `json:"tenant_id,omitempty" doc:"Your own, unless you are an admin of default and name another."`
	}
}

func (x *Access) createKey(c *api.Call, in keyInput) (keyJSON, error) {
	k, secret, err := x.Keys.Create(c, c.By, key.Draft(in.Body))
	forbidCaching(c)
	c.ShownOnce(secret)
	return keyJSON{
		KeyID: k.ID, Key: secret, Name: k.Name, Scopes: k.Scopes, Producer: k.Producer,
		MaxTLP: k.MaxTLP, TenantID: k.Tenant, CreatedAt: k.CreatedAt,
	}, err
}

func (x *Access) listKeys(c *api.Call, in managedInput) (api.Page[keyJSON], error) {
	page, err := x.Queries.ManagedKeys(c, c.By, in.TenantID, in.Query())
	return api.PageOf(in.Paging, page, func(k queries.ServiceKey) keyJSON {
		return keyJSON{
			KeyID: k.ID, Name: k.Name, Scopes: k.Scopes, Producer: k.Producer,
			MaxTLP: k.MaxTLP, TenantID: k.Tenant, CreatedAt: k.CreatedAt.UTC(),
		}
	}), err
}

func (x *Access) revokeKey(c *api.Call, in idInput) (api.None, error) {
	return api.None{}, x.Keys.Revoke(c, c.By, in.ID)
}
