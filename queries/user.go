package queries

import (
	"context"
	"time"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// User is an account as its admins see it.
type User struct {
	ID, Tenant, Username string
	Role                 auth.Role
	IsActive             bool
	CreatedAt            time.Time
	PasswordChanges      int
	// Issuer is the sign-on provider, and empty for a local user.
	Issuer string
	// NoGroup says that no group gave a role at the latest sign-on.
	NoGroup bool
}

func (u User) mayAct() bool { return u.IsActive && !u.NoGroup }

const (
	userColumns = "account.id, tenant, username, role, is_active, account.created_at, password_changes, issuer, no_group"
	selectUser  = "SELECT " + userColumns + " FROM account WHERE id = $1"
)

func (u User) principal() auth.Principal {
	return auth.Principal{
		Actor:  auth.Actor{Kind: auth.KindUser, ID: u.ID, Name: u.Username},
		Tenant: u.Tenant, Role: u.Role, Producer: auth.Addon,
	}
}

// ManagedUser returns a user of a tenant that the admin manages.
func (q *Queries) ManagedUser(ctx context.Context, by auth.Principal, id string) (User, error) {
	user, err := read(ctx, q, by.Tenant, func(v view) (User, error) { return one[User](ctx, v, "user", selectUser, id) })
	if err == nil && !by.Manages(user.Tenant) {
		return User{}, fault.NotFound("no such user")
	}
	return user, err
}

// ManagedUsers lists the users of one tenant, or without one of all that the admin manages, newest first.
func (q *Queries) ManagedUsers(ctx context.Context, by auth.Principal, tenant string, p Paging) (Page[User], error) {
	f, err := managedBy(by, tenant)
	if err != nil {
		return Page[User]{}, err
	}
	return q.accounts(ctx, by.Tenant, f, p)
}

// Users lists the users of a tenant whose name contains the text, newest first.
func (q *Queries) Users(ctx context.Context, tenant, text string, p Paging) (Page[User], error) {
	var f filter
	f.and("tenant = ?", tenant)
	if text != "" {
		f.and("strpos(lower(username), lower(?)) > 0", text)
	}
	return q.accounts(ctx, tenant, f, p)
}

// TenantUsers returns those of the ids that are users of the tenant.
func (q *Queries) TenantUsers(ctx context.Context, tenant string, ids []string) ([]string, error) {
	return read(ctx, q, tenant, func(v view) ([]string, error) {
		return column[string](ctx, v, `SELECT id FROM account WHERE tenant = $1 AND id::text = ANY ($2) ORDER BY id`, tenant, ids)
	})
}

// UserPrincipal returns what a user acts as now, and whether the user may act at all.
func (q *Queries) UserPrincipal(ctx context.Context, id string) (user auth.Principal, active bool, err error) {
	account, err := readPrincipal[User](ctx, q, "user", selectUser, id)
	return account.principal(), account.mayAct(), err
}

// ActiveAdmins counts the admins of a tenant who can log in with a password, and so while a sign-on provider is down.
func (q *Queries) ActiveAdmins(ctx context.Context, tenant string) (int, error) {
	return read(ctx, q, tenant, func(v view) (int, error) {
		return count(ctx, v, `SELECT count(*) FROM account WHERE tenant = $1 AND role = $2 AND is_active AND issuer = ''`,
			tenant, auth.Admin)
	})
}

func (q *Queries) accounts(ctx context.Context, reader string, f filter, p Paging) (Page[User], error) {
	return read(ctx, q, reader, func(v view) (Page[User], error) {
		return list[User](ctx, v, userColumns, "account", f, "sequence DESC", p)
	})
}
