package oidc

import (
	"maps"
	"strings"

	"github.com/custody/custody/internal/platform/fault"
)

// claims are what a provider says of a person.
type claims map[string]any

// at finds a claim by its name, or else by a path such as realm_access.roles.
func (c claims) at(name string) any {
	if value, ok := c[name]; ok {
		return value
	}
	outer, rest, _ := strings.Cut(name, ".")
	if inner, ok := c[outer].(map[string]any); ok {
		return claims(inner).at(rest)
	}
	return nil
}

// completedBy adds the claims that c lacks. The groups may lie within an object of which c has other parts.
func (c claims) completedBy(more claims, groupsClaim string) claims {
	whole := claims{}
	maps.Copy(whole, more)
	if c.at(groupsClaim) == nil {
		whole[groupsClaim] = more.at(groupsClaim)
	}
	for name, value := range c {
		if value != nil {
			whole[name] = value
		}
	}
	return whole
}

func (c claims) names() (names []string) {
	for _, claim := range []string{"preferred_username", "email", "name"} {
		if name, _ := c[claim].(string); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// groups takes a missing claim for no groups, as providers leave an empty one out.
func (c claims) groups(claim string) (groups []string, err error) {
	value := c.at(claim)
	if value == nil {
		if elsewhere, _ := c["_claim_names"].(map[string]any); elsewhere[claim] != nil {
			return nil, fault.Unauthenticated("the provider sent a link in place of the claim %q; have it send fewer groups", claim)
		}
		return nil, nil
	}
	list, ok := value.([]any)
	if !ok {
		list = []any{value}
	}
	for _, item := range list {
		group, ok := item.(string)
		if !ok {
			return nil, fault.Unauthenticated("the claim %q (--oidc-groups-claim) is not a list of names", claim)
		}
		groups = append(groups, group)
	}
	return groups, nil
}
