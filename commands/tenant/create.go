package tenant

import (
	"context"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// Create opens a tenant without users or keys.
func (c *Commands) Create(ctx context.Context, by auth.Principal, name string) (Tenant, error) {
	id := ID(name)
	return c.tenants.Decide(ctx, by.In(id), events.TenantStream(id), func(t Tenant) ([]events.Event, error) {
		return t.Create(by, name)
	})
}

// Create takes the name, if it is free.
func (t Tenant) Create(by auth.Principal, name string) ([]events.Event, error) {
	name, err := auth.CleanName("name", name)
	switch {
	case !by.RunsInstallation():
		return nil, fault.Forbidden("only an admin of the tenant default can create a tenant")
	case err != nil:
		return nil, err
	case t.ID != "" || ID(name) == auth.DefaultTenant:
		return nil, fault.Conflict("name is taken: a tenant of that name exists")
	}
	return []events.Event{events.TenantCreated{TenantID: ID(name), Name: name}}, nil
}
