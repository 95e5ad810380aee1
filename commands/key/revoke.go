package key

import (
	"context"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// Revoke ends a key. The event is recorded in the key's tenant.
func (c *Commands) Revoke(ctx context.Context, by auth.Principal, id string) error {
	key, err := c.keys.Load(ctx, events.KeyStream(id))
	if err != nil {
		return err
	}
	_, err = c.keys.Decide(
		ctx, by.In(key.Tenant), events.KeyStream(id), func(k Key) ([]events.Event, error) { return k.Revoke(by) },
	)
	return err
}

// Revoke treats a revoked key, and one of a tenant that the admin does not manage, as if there were none.
func (k Key) Revoke(by auth.Principal) ([]events.Event, error) {
	if k.ID == "" || k.Revoked || !by.Manages(k.Tenant) {
		return nil, fault.NotFound("no such key")
	}
	return []events.Event{events.KeyRevoked{KeyID: k.ID}}, nil
}
