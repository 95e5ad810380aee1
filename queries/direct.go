package queries

import (
	"cmp"
	"context"
	"time"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/access/credential"
	"github.com/custody/custody/internal/platform/fault"
)

// Direct resolves callers from the log alone, for the kill switch, which must work while the read models are behind.
// Its answers are those of the methods of [Queries] with the same names.
type Direct struct{ q *Queries }

// Direct returns the queries that need no read model.
func (q *Queries) Direct() Direct { return Direct{q} }

// KeyPrincipal returns what a service key acts as.
func (d Direct) KeyPrincipal(ctx context.Context, key credential.Credential) (by auth.Principal, err error) {
	err = d.each(ctx, events.KeyStream(key.Issuer), func(e events.Recorded) {
		by = auth.Principal{}
		if created, ok := e.Event.(events.KeyCreated); ok && key.Matches(created.Digest) {
			found := ServiceKey{ID: created.KeyID, Tenant: e.Tenant, Name: created.Name, Producer: auth.Producer(created.Producer), MaxTLP: created.MaxTLP}
			for _, scope := range created.Scopes {
				found.Scopes = append(found.Scopes, auth.Scope(scope))
			}
			by = found.principal()
		}
	})
	if err == nil && by.ID == "" {
		err = fault.NotFound("no such key")
	}
	return by, err
}

// TokenPrincipal returns the user whom a token acts as.
func (d Direct) TokenPrincipal(ctx context.Context, token credential.Credential, now time.Time) (auth.Principal, error) {
	var live bool
	err := d.each(ctx, events.UserStream(token.Issuer), func(e events.Recorded) {
		switch data := e.Event.(type) {
		case events.TokenCreated:
			live = live || (token.Matches(data.Digest) && (data.ExpiresAt.IsZero() || now.Before(data.ExpiresAt)))
		case events.TokenRevoked:
			live = live && data.TokenID != token.ID
		}
	})
	if err != nil {
		return auth.Principal{}, err
	}
	by, active, err := d.UserPrincipal(ctx, token.Issuer)
	if err == nil && (!live || !active) {
		return auth.Principal{}, fault.NotFound("no such token")
	}
	return by, err
}

// UserPrincipal returns what a user acts as now, and whether the user may act at all.
func (d Direct) UserPrincipal(ctx context.Context, id string) (by auth.Principal, active bool, err error) {
	var user User
	evolve := func(e events.Recorded) {
		switch data := e.Event.(type) {
		case events.UserCreated:
			user = User{ID: data.UserID, Tenant: e.Tenant, Username: data.Username, Role: auth.Role(data.Role), IsActive: true}
		case events.RoleMapped:
			if data.UserID == id {
				user.Role, user.NoGroup = cmp.Or(auth.Role(data.Role), user.Role), data.Role == ""
			}
		case events.AccessChanged:
			if data.UserID == id {
				user.Role, user.IsActive = auth.Role(data.Role), data.IsActive
			}
		}
	}
	if err := d.each(ctx, events.UserStream(id), evolve); err != nil {
		return by, false, err
	} else if user.ID == "" {
		return by, false, fault.NotFound("no such user")
	}
	err = d.each(ctx, events.AccessStream(user.Tenant), evolve)
	return user.principal(), user.mayAct(), err
}

func (d Direct) each(ctx context.Context, stream string, visit func(events.Recorded)) error {
	for record, err := range d.q.log.Read(ctx, stream, 0, 0) {
		if err != nil {
			return asFault(err)
		}
		e, err := events.Decode(record.Stored)
		if err != nil {
			return err
		}
		visit(e)
	}
	return nil
}
