// Package key issues and revokes service keys. The log holds a key's digest, never the key.
package key

import (
	"context"
	"time"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
)

// Key is the fold of one key's stream.
type Key struct {
	ID, Tenant, Name string
	Scopes           []auth.Scope
	Producer         auth.Producer
	MaxTLP           string
	CreatedAt        time.Time
	Revoked          bool
}

// Evolve implements [commands.State].
func (k Key) Evolve(e events.Recorded) Key {
	switch data := e.Event.(type) {
	case events.KeyCreated:
		k = Key{
			ID: data.KeyID, Tenant: e.Tenant, Name: data.Name,
			Producer: auth.Producer(data.Producer), MaxTLP: data.MaxTLP, CreatedAt: e.Time,
		}
		for _, scope := range data.Scopes {
			k.Scopes = append(k.Scopes, auth.Scope(scope))
		}
	case events.KeyRevoked:
		k.Revoked = true
	}
	return k
}

// Tenants knows which tenants exist. None is ever removed, so there is no race in asking.
type Tenants interface {
	RequireTenant(ctx context.Context, id string) error
}

// Commands changes keys.
type Commands struct {
	keys    *commands.Folds[Key]
	tenants Tenants
}

// New returns the commands over a store.
func New(store *commands.Store, tenants Tenants) *Commands {
	return &Commands{keys: commands.NewFolds[Key](store), tenants: tenants}
}
