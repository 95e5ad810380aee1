package rule

import (
	"cmp"
	"context"
	"maps"

	"github.com/custody/custody/internal/platform/etag"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// Rule is a rule's newest version, and which one is at work.
type Rule struct {
	ID, Tenant, OwnerID string
	events.RuleVersion
	// ActiveVersion is 0 for a draft, and for a rule that is disabled.
	ActiveVersion int

	deleted, disabled bool
	revision          int64
	// newestPromoted is the highest version that has ever been at work.
	newestPromoted int
	// These are the events, such as the request of an import, that the newest version and promotion followed from.
	savedFor, promotedFor string
	// flaws has the first diagnostic of each version that cannot run.
	flaws map[int]events.Diagnostic
}

// Evolve implements [commands.State].
func (r Rule) Evolve(e events.Recorded) Rule {
	switch d := e.Event.(type) {
	case events.RuleCreated:
		r.ID, r.Tenant, r.OwnerID, r.RuleVersion = d.RuleID, e.Tenant, e.Actor.ID, d.RuleVersion
		r.flaws, r.savedFor = r.withFlaw(d.RuleVersion), e.CausationID
	case events.RuleUpdated:
		r.RuleVersion = d.RuleVersion
		r.flaws, r.savedFor = r.withFlaw(d.RuleVersion), e.CausationID
	case events.RulePromoted:
		r.ActiveVersion, r.disabled, r.newestPromoted = d.Version, false, max(r.newestPromoted, d.Version)
		r.promotedFor = e.CausationID
	case events.RuleDisabled:
		r.ActiveVersion, r.disabled = 0, true
	case events.RuleDeleted:
		r.deleted = true
	}
	r.revision = e.Revision
	return r
}

func (r Rule) withFlaw(v events.RuleVersion) map[int]events.Diagnostic {
	if len(v.Diagnostics) == 0 {
		return r.flaws
	}
	flaws := map[int]events.Diagnostic{v.Version: v.Diagnostics[0]}
	maps.Copy(flaws, r.flaws)
	return flaws
}

// check puts the refusal of a caller's rights before that of a stale tag.
func (r Rule) check(ctx context.Context, rights error) error {
	return cmp.Or(rights, etag.Check(ctx, "rule", etag.Of(r.revision)))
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
