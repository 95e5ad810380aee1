// Package tenant opens tenants. A tenant's id is derived from its name, so no two share a name.
package tenant

import (
	"time"

	"github.com/google/uuid"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
)

// Tenant is the fold of one tenant's stream.
type Tenant struct {
	ID, Name  string
	CreatedAt time.Time
}

// Evolve implements [commands.State].
func (t Tenant) Evolve(e events.Recorded) Tenant {
	if created, ok := e.Event.(events.TenantCreated); ok {
		return Tenant{ID: created.TenantID, Name: created.Name, CreatedAt: e.Time}
	}
	return t
}

// ID returns the id of the tenant with a name.
func ID(name string) string {
	name = auth.FoldName(name)
	if name == auth.DefaultTenant {
		return name
	}
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte("urn:custody:tenant:"+name)).String()
}

// Commands changes tenants.
type Commands struct{ tenants *commands.Folds[Tenant] }

// New returns the commands over a store.
func New(store *commands.Store) *Commands {
	return &Commands{tenants: commands.NewFolds[Tenant](store)}
}
