package rule

import (
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// Rule is a rule's newest version, and which one is at work.
type Rule struct {
	ID, Tenant, OwnerID string
	events.RuleVersion
	// ActiveVersion is 0 for a draft.
	ActiveVersion int

	deleted bool
}

// Evolve implements [commands.State].
func (r Rule) Evolve(e events.Recorded) Rule {
	switch d := e.Event.(type) {
	case events.RuleCreated:
		r.ID, r.Tenant, r.OwnerID, r.RuleVersion = d.RuleID, e.Tenant, e.Actor.ID, d.RuleVersion
	case events.RuleUpdated:
		r.RuleVersion = d.RuleVersion
	case events.RulePromoted:
		r.ActiveVersion = d.Version
	case events.RuleDeleted:
		r.deleted = true
	}
	return r
}

// may refuses a caller for whom the rule does not exist, or who lacks the permission.
func (r Rule) may(by auth.Principal, need auth.Permission) error {
	if r.ID == "" || r.deleted || r.Tenant != by.Tenant {
		return fault.NotFound("no such rule")
	}
	return by.Need(need)
}

func (r Rule) mayUpdate(by auth.Principal) error {
	if r.OwnerID == by.ID {
		return r.may(by, auth.RuleUpdateOwn)
	}
	return r.may(by, auth.RuleUpdateAny)
}
