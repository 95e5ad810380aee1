package access

import (
	"net/http"
	"time"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/queries"
)

func (x *Access) mountTenants(a *api.API) {
	api.Handle(a, api.Route{
		Method: http.MethodPost, Path: "/admin/tenants", Tag: adminTag, Need: auth.AdminUsers, Status: http.StatusCreated,
		Summary: "Create a tenant, as an admin of default",
	}, x.createTenant)
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: "/admin/tenants", Tag: adminTag, Need: auth.AdminUsers,
		Summary: "List the tenants, as an admin of default",
	}, x.listTenants)
}

type tenantJSON struct {
	TenantID  string    `json:"tenant_id"`
	Name      string    `json:"name"`
	CreatedAt time.Time `json:"created_at"`
}

type tenantInput struct {
	Body struct {
		Name string `json:"name"`
	}
}

func (x *Access) createTenant(c *api.Call, in tenantInput) (tenantJSON, error) {
	t, err := x.Tenants.Create(c, c.By, in.Body.Name)
	return tenantJSON{TenantID: t.ID, Name: t.Name, CreatedAt: t.CreatedAt}, err
}

func (x *Access) listTenants(c *api.Call, in api.Paging) (api.Page[tenantJSON], error) {
	if !c.By.RunsInstallation() {
		return api.Page[tenantJSON]{}, fault.Forbidden("only an admin of the tenant default can list the tenants")
	}
	page, err := x.Queries.Tenants(c, in.Query())
	return api.PageOf(in, page, func(t queries.Tenant) tenantJSON {
		return tenantJSON{TenantID: t.ID, Name: t.Name, CreatedAt: t.CreatedAt.UTC()}
	}), err
}
