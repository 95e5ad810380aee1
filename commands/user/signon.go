package user

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/access/oidc"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/truncate"
)

// SignOn takes a provider's word for a person: it makes the user if need be, and sets the role from the groups.
// A user who may not act is refused as forbidden, and the proof then still says who it was.
func (c *Commands) SignOn(ctx context.Context, who oidc.Identity, grants oidc.Grants) (Proof, error) {
	id := signOnID(who)
	user, err := c.users.Load(ctx, events.UserStream(id))
	if err != nil {
		return Proof{}, err
	}
	if user.ID == "" {
		grant, ok := grants.Match(who.Groups, "")
		if !ok {
			return Proof{}, noGroup()
		}
		if user, err = c.enrol(ctx, id, who, grant); err != nil {
			return Proof{}, err
		}
	}
	grant, matched := grants.Match(who.Groups, user.Tenant)
	standing, err := c.mapRole(ctx, id, grant)
	switch {
	case err != nil:
		return Proof{}, err
	case standing.deactivated:
		err = fault.Forbidden("an admin has deactivated your user in Custody")
	case !matched:
		err = noGroup()
	}
	return Proof{userID: id}, err
}

func noGroup() error {
	return fault.Forbidden("none of your groups at the sign-on provider gives you a role in Custody (--oidc-role)")
}

// signOnID can be no local user's id, since the two prefixes differ. Stored streams are named after it.
func signOnID(who oidc.Identity) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte("urn:custody:sign-on:"+who.Issuer+"\x00"+who.Subject)).String()
}

// enrol can be repeated after a crash, or run twice at once, and still makes one user.
func (c *Commands) enrol(ctx context.Context, id string, who oidc.Identity, grant oidc.Grant) (User, error) {
	err := c.directory.RequireTenant(ctx, grant.Tenant)
	if fault.KindOf(err) == fault.KindNotFound {
		err = fault.Forbidden("the tenant that --oidc-role names for the group %q does not exist", grant.Group)
	}
	if err != nil {
		return User{}, err
	}
	name, err := c.reserveName(ctx, grant.Tenant, id, namesFor(id, who))
	if err != nil {
		return User{}, err
	}
	self := auth.Principal{Actor: auth.Actor{Kind: auth.KindUser, ID: id, Name: name}, Tenant: grant.Tenant}
	return c.users.Decide(ctx, self, events.UserStream(id), func(u User) ([]events.Event, error) {
		if u.ID != "" {
			return nil, nil
		}
		return []events.Event{events.UserCreated{
			UserID: id, Username: name, Role: string(grant.Role), Issuer: who.Issuer, Subject: who.Subject,
		}}, nil
	})
}

// namesFor lists the person's name, and then the same with more and more of the id.
func namesFor(id string, who oidc.Identity) []string {
	name := "user"
	for _, offered := range slices.Concat(who.Names, []string{who.Subject}) {
		if clean, err := auth.CleanName("name", offered); err == nil {
			name = clean
			break
		}
	}
	stem := truncate.Runes(name, auth.MaxNameLength-len(id)-1)
	return slices.DeleteFunc([]string{name, stem + "-" + id[:6], stem + "-" + id}, auth.IsSystemName)
}

// reserveName takes the first free name, on the stream that a local user of that name would have.
func (c *Commands) reserveName(ctx context.Context, tenant, id string, names []string) (name string, err error) {
	for _, name = range names {
		_, err = c.users.Decide(ctx, auth.System(tenant), events.UserStream(ID(name)), func(u User) ([]events.Event, error) {
			return u.reserveName(id, name)
		})
		if fault.KindOf(err) != fault.KindConflict {
			break
		}
	}
	return name, err
}

func (u User) reserveName(id, name string) ([]events.Event, error) {
	if u.reservedFor == id {
		return nil, nil
	}
	if err := u.requireNameFree(); err != nil {
		return nil, err
	}
	return []events.Event{events.UsernameReserved{UserID: id, Username: name}}, nil
}

// mapRole records what the groups give, if that is news. The zero grant gives nothing.
// It does not spare a last admin: whom the provider has demoted must not keep the role.
func (c *Commands) mapRole(ctx context.Context, id string, grant oidc.Grant) (standing, error) {
	self, _, err := c.directory.UserPrincipal(ctx, id)
	if err != nil {
		return standing{}, err
	}
	order, err := c.access.Decide(ctx, self, events.AccessStream(self.Tenant), func(a accessOrder) ([]events.Event, error) {
		return a[id].mapRole(id, grant), nil
	})
	return order[id], err
}

func (s standing) mapRole(id string, grant oidc.Grant) []events.Event {
	if s.noGroup == (grant.Role == "") && (s.noGroup || s.role == grant.Role) {
		return nil
	}
	return []events.Event{events.RoleMapped{UserID: id, Role: string(grant.Role), Group: grant.Group}}
}
