package user

import (
	"context"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
)

// FirstAdmin is the name of the user that the first start creates.
const FirstAdmin = "admin"

// Draft is a user as an admin asks for one. Without a tenant it is the admin's own.
type Draft struct{ Username, Password, Role, Tenant string }

// Create adds an active user, and returns the id.
func (c *Commands) Create(ctx context.Context, by auth.Principal, draft Draft) (string, error) {
	tenant, err := by.Managed(draft.Tenant)
	if err != nil {
		return "", err
	}
	name, err := auth.CleanName("username", draft.Username)
	if err != nil {
		return "", err
	}
	if auth.IsSystemName(name) {
		return "", fault.Invalid("username is kept for what the server does by itself; choose another")
	}
	role, err := input.Enum("role", draft.Role, auth.Roles()...)
	if err != nil {
		return "", err
	}
	if err := c.policy.check("password", draft.Password); err != nil {
		return "", err
	}
	if err := c.directory.RequireTenant(ctx, tenant); err != nil {
		return "", err
	}
	return ID(name), c.create(ctx, by.In(tenant), name, role, draft.Password)
}

// EnsureAdmin creates the first admin unless that user exists, and only then asks for a password.
// Of several processes that start together, exactly one reports that it created the user.
func (c *Commands) EnsureAdmin(ctx context.Context, password func() (string, error)) (created bool, err error) {
	if admin, err := c.users.Load(ctx, events.UserStream(ID(FirstAdmin))); err != nil || admin.ID != "" {
		return false, err
	}
	chosen, err := password()
	if err != nil {
		return false, err
	}
	if err := c.policy.check("the password of the user "+FirstAdmin, chosen); err != nil {
		return false, err
	}
	err = c.create(ctx, auth.System(auth.DefaultTenant), FirstAdmin, auth.Admin, chosen)
	if fault.KindOf(err) == fault.KindConflict {
		return false, nil
	}
	return err == nil, err
}

func (c *Commands) create(ctx context.Context, by auth.Principal, name string, role auth.Role, password string) error {
	stream := events.UserStream(ID(name))
	// Blobs are never deleted, so a name that is known to be taken must not leave one behind.
	holder, err := c.users.Load(ctx, stream)
	if err != nil {
		return err
	}
	if err := holder.requireNameFree(); err != nil {
		return err
	}
	credential, err := c.storePassword(ctx, password)
	if err != nil {
		return err
	}
	_, err = c.users.Decide(ctx, by, stream, func(u User) ([]events.Event, error) { return u.Create(name, role, credential) })
	return err
}

// Create takes the name, if it is free.
func (u User) Create(name string, role auth.Role, credential string) ([]events.Event, error) {
	if err := u.requireNameFree(); err != nil {
		return nil, err
	}
	return []events.Event{events.UserCreated{UserID: ID(name), Username: name, Role: string(role), Credential: credential}}, nil
}

func (u User) requireNameFree() error {
	if u.ID != "" || u.reservedFor != "" {
		return fault.Conflict("username is taken; names are unique whatever their letter case")
	}
	return nil
}
