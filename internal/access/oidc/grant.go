package oidc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/input"
)

// Grant gives the members of one of the provider's groups a role in a tenant.
type Grant struct {
	Group  string
	Role   auth.Role
	Tenant string
}

// UnmarshalText reads GROUP=ROLE[@TENANT]. A group may itself hold = and @.
func (g *Grant) UnmarshalText(text []byte) error {
	whole := string(text)
	at := strings.LastIndexByte(whole, '=')
	group := strings.TrimSpace(whole[:max(at, 0)])
	name, tenant, hasTenant := strings.Cut(whole[at+1:], "@")
	if !hasTenant {
		tenant = auth.DefaultTenant
	}
	if group == "" || strings.TrimSpace(tenant) == "" {
		return fmt.Errorf("%q is not GROUP=ROLE or GROUP=ROLE@TENANT", whole)
	}
	role, err := input.Enum("the role", name, auth.Roles()...)
	if err != nil {
		return fmt.Errorf(`in %q, %w; write a comma in a group's name as \,`, whole, err)
	}
	*g = Grant{Group: group, Role: role, Tenant: strings.TrimSpace(tenant)}
	return nil
}

// Grants are in order of precedence.
type Grants []Grant

// Match returns the first grant to one of the groups. A tenant, if given, keeps out the grants of every other.
func (all Grants) Match(groups []string, tenant string) (Grant, bool) {
	for _, grant := range all {
		if slices.Contains(groups, grant.Group) && (tenant == "" || tenant == grant.Tenant) {
			return grant, true
		}
	}
	return Grant{}, false
}
