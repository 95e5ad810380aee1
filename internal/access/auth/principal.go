// Package auth says who is calling and what they may do, and which spellings are one name.
package auth

import (
	"slices"

	"github.com/custody/custody/internal/platform/fault"
)

// DefaultTenant always exists. Its admins run the installation, and its auditors see all of it.
const DefaultTenant = "default"

// The kinds of actor.
const (
	KindUser   = "user"
	KindKey    = "key"
	KindSystem = "system"
)

// Actor is recorded with every event.
type Actor struct {
	Kind string `json:"kind"`
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Scope is an API that a service key opens.
type Scope string

// The scopes of a service key.
const (
	ScopeIntake    Scope = "intake"
	ScopeIngest    Scope = "ingest"
	ScopeRedTeam   Scope = "redteam"
	ScopeTAXII     Scope = "taxii"
	ScopeMetrics   Scope = "metrics"
	ScopeBlocklist Scope = "blocklist"
	ScopeLogs      Scope = "logs"
)

// Producer says how far a credential's confidence is believed. What an object claims never decides that.
type Producer string

// The producers. Every user is an add-on.
const (
	Addon    Producer = "addon"
	AI       Producer = "ai"
	Platform Producer = "platform"
)

// Principal is the resolved caller of one request. The tenant always comes from the credential.
type Principal struct {
	Actor
	Tenant string
	// Role is set for a user; Scopes and MaxTLP for a key.
	Role     Role
	Scopes   []Scope
	MaxTLP   string
	Producer Producer
}

// System is Custody itself, acting in a tenant.
func System(tenant string) Principal {
	return Principal{Actor: Actor{Kind: KindSystem, ID: "system", Name: "custody"}, Tenant: tenant}
}

// In returns the same actor for recording an event in another tenant.
func (p Principal) In(tenant string) Principal {
	p.Tenant = tenant
	return p
}

// Can reports whether the caller is a user whose role holds the permission.
func (p Principal) Can(permission Permission) bool {
	return slices.Contains(grants[permission], p.Role)
}

// Need refuses a caller who lacks the permission.
func (p Principal) Need(permission Permission) error {
	if !p.Can(permission) {
		return fault.Forbidden("this needs the permission %s", permission)
	}
	return nil
}

// OnlyOwn returns the id of a user who may update only their own investigations, and "" for any other caller.
func (p Principal) OnlyOwn() string {
	if p.Kind == KindUser && !p.Can(InvestigationUpdateAny) {
		return p.ID
	}
	return ""
}

// HasScope reports whether the caller is a key with the scope.
func (p Principal) HasScope(scope Scope) bool { return slices.Contains(p.Scopes, scope) }
