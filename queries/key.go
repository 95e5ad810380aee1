package queries

import (
	"context"
	"time"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/access/credential"
	"github.com/custody/custody/internal/platform/fault"
)

// ServiceKey is a service key without its secret.
type ServiceKey struct {
	ID, Tenant, Name string
	Scopes           []auth.Scope
	Producer         auth.Producer
	MaxTLP           string
	CreatedAt        time.Time
}

const serviceKeyColumns = "id, tenant, name, scopes, producer, max_tlp, created_at"

// ManagedKeys lists the unrevoked keys of one tenant, or without one of all that the admin manages, newest first.
func (q *Queries) ManagedKeys(ctx context.Context, by auth.Principal, tenant string, p Paging) (Page[ServiceKey], error) {
	f, err := managedBy(by, tenant)
	if err != nil {
		return Page[ServiceKey]{}, err
	}
	return read(ctx, q, by.Tenant, func(v view) (Page[ServiceKey], error) {
		return list[ServiceKey](ctx, v, serviceKeyColumns, "service_key", f, "sequence DESC", p)
	})
}

// KeyPrincipal returns what a service key acts as. A key that is wrong or revoked is not found.
func (q *Queries) KeyPrincipal(ctx context.Context, key credential.Credential) (auth.Principal, error) {
	type row struct {
		ServiceKey
		Digest string
	}
	found, err := readPrincipal[row](ctx, q, "key", `SELECT `+serviceKeyColumns+`, digest FROM service_key WHERE id = $1`, key.ID)
	switch {
	case err != nil:
		return auth.Principal{}, err
	case !key.Matches(found.Digest):
		return auth.Principal{}, fault.NotFound("no such key")
	}
	return found.principal(), nil
}

func (k ServiceKey) principal() auth.Principal {
	return auth.Principal{
		Actor:  auth.Actor{Kind: auth.KindKey, ID: k.ID, Name: k.Name},
		Tenant: k.Tenant, Scopes: k.Scopes, MaxTLP: k.MaxTLP, Producer: k.Producer,
	}
}
