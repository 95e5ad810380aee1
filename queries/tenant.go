package queries

import (
	"context"
	"time"

	"github.com/custody/custody/internal/access/auth"
)

// Tenant is one tenant of the installation.
type Tenant struct {
	ID, Name  string
	CreatedAt time.Time
}

// Tenants lists every tenant, newest first.
func (q *Queries) Tenants(ctx context.Context, p Paging) (Page[Tenant], error) {
	return read(ctx, q, anyTenant, func(v view) (Page[Tenant], error) {
		return list[Tenant](ctx, v, "id, name, created_at", "tenant", filter{}, "sequence DESC", p)
	})
}

// RequireTenant refuses the id of a tenant that does not exist.
func (q *Queries) RequireTenant(ctx context.Context, id string) error {
	_, err := read(ctx, q, anyTenant, func(v view) (Tenant, error) {
		return one[Tenant](ctx, v, "tenant", `SELECT id, name, created_at FROM tenant WHERE id = $1`, id)
	})
	return err
}

// managedBy selects the rows of the tenant that an admin names, or else of all that the admin manages.
func managedBy(by auth.Principal, named string) (f filter, err error) {
	if named == "" && by.RunsInstallation() {
		return f, nil
	}
	tenant, err := by.Managed(named)
	f.and("tenant = ?", tenant)
	return f, err
}
