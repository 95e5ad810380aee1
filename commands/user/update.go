package user

import (
	"cmp"
	"context"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/etag"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
)

// Change is what an admin alters of a user. What is nil stays.
type Change struct {
	Role, Password *string
	IsActive       *bool
}

// Update changes a user of a tenant that the admin manages. Access and password are on two
// streams; whatever can be refused comes before the first append, so a refusal changes nothing.
func (c *Commands) Update(ctx context.Context, by auth.Principal, id string, change Change) error {
	user, err := c.users.Load(ctx, events.UserStream(id))
	if err != nil {
		return err
	}
	if user.ID == "" || !by.Manages(user.Tenant) {
		return fault.NotFound("no such user")
	}
	if change.Password != nil {
		if err := user.requireLocal(); err != nil {
			return err
		}
		if err := c.policy.check("password", *change.Password); err != nil {
			return err
		}
	}
	by = by.In(user.Tenant)
	var before accessState
	var batch []events.Event
	// The directory is asked after the revision is known, so an append at that revision proves its answer current.
	_, err = c.access.Decide(ctx, by, events.AccessStream(user.Tenant), func(order accessOrder) (_ []events.Event, err error) {
		if before, err = c.accessState(ctx, user, order[id]); err != nil {
			return nil, err
		}
		batch, err = before.change(change)
		return batch, cmp.Or(err, before.check(ctx, user))
	})
	if err != nil || change.Password == nil {
		return err
	}
	return c.reset(ctx, by, id, *change.Password, func(present User) error {
		if len(batch) > 0 {
			return nil // half of the change is made, so it is too late to refuse
		}
		return before.check(ctx, present)
	})
}

func (s accessState) check(ctx context.Context, u User) error {
	return etag.Check(ctx, "user", auth.UserETag(s.role, s.active, u.passwordChanges))
}

// accessState is a user's access, and how many active admins with a password the tenant has.
type accessState struct {
	userID       string
	role         auth.Role
	active       bool
	signsOn      bool
	activeAdmins int
}

func (c *Commands) accessState(ctx context.Context, u User, s standing) (accessState, error) {
	user, _, err := c.directory.UserPrincipal(ctx, u.ID)
	if err != nil {
		return accessState{}, err
	}
	admins, err := c.directory.ActiveAdmins(ctx, user.Tenant)
	return accessState{userID: u.ID, role: user.Role, active: !s.deactivated, signsOn: u.signsOn, activeAdmins: admins}, err
}

func (s accessState) change(change Change) (_ []events.Event, err error) {
	next := s
	if change.Role != nil {
		if next.role, err = input.Enum("role", *change.Role, auth.Roles()...); err != nil {
			return nil, err
		}
	}
	if change.IsActive != nil {
		next.active = *change.IsActive
	}
	switch {
	case next == s:
		return nil, nil
	case s.role == auth.Admin && s.active && !s.signsOn && s.activeAdmins == 1:
		return nil, fault.Conflict("the last active admin of a tenant who has a password cannot be demoted or deactivated")
	}
	return []events.Event{events.AccessChanged{UserID: s.userID, Role: string(next.role), IsActive: next.active}}, nil
}
