package projections

import (
	"slices"
	"strings"

	"github.com/custody/custody/events"
)

func (b *batch) rule(e event) {
	audit := func(id, action string, version int, changes []string) {
		b.exec(`INSERT INTO rule_audit VALUES ($1, $2, $3, $4, $5, $6, $7)`, id, e.Sequence, e.Time, version, action, e.Actor.ID, changes)
	}
	save := func(id string, v events.RuleVersion) {
		b.exec(`INSERT INTO rule_version VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)`,
			id, v.Version, v.Name, v.Description, v.Engine, v.Body, v.Severity, v.Author, v.Tags, v.Techniques, v.Diagnostics,
			strings.ToLower(strings.Join(slices.Concat([]string{v.Name, v.Description}, v.Tags, v.Techniques), "\n")))
	}
	retire := func(id string) {
		b.exec(`UPDATE rule_activation SET until = $2 WHERE rule = $1 AND until IS NULL`, id, e.Sequence)
	}
	// Without a version, the rule is disabled.
	activate := func(id string, version *int) {
		b.exec(`UPDATE rule SET active_version = $2, disabled = $3, updated_at = $4, revision = $5,
			failed_at = NULL, failed_ingest = NULL, failure = NULL WHERE id = $1`, id, version, version == nil, e.Time, e.Revision)
		retire(id)
	}
	switch d := e.Event.(type) {
	case events.RuleCreated:
		b.exec(`INSERT INTO rule (id, sequence, created_at, updated_at, version, tenant, owner) VALUES ($1, $2, $3, $3, $4, $5, $6)`,
			d.RuleID, e.Sequence, e.Time, d.Version, e.Tenant, e.Actor.ID)
		save(d.RuleID, d.RuleVersion)
		audit(d.RuleID, "created", d.Version, nil)
	case events.RuleUpdated:
		b.exec(`UPDATE rule SET version = $2, updated_at = $3, revision = $4 WHERE id = $1`,
			d.RuleID, d.Version, e.Time, e.Revision)
		save(d.RuleID, d.RuleVersion)
		audit(d.RuleID, "updated", d.Version, d.Changes)
	case events.RulePromoted:
		activate(d.RuleID, &d.Version)
		b.exec(`INSERT INTO rule_activation VALUES ($1, $2, NULL, $3, $4)`, d.RuleID, e.Sequence, d.Version, e.Tenant)
		audit(d.RuleID, "promoted", d.Version, []string{"active_version"})
	case events.RuleDisabled:
		activate(d.RuleID, nil)
		audit(d.RuleID, "disabled", d.Version, []string{"active_version"})
	case events.RuleDeleted:
		b.exec(`DELETE FROM rule WHERE id = $1`, d.RuleID)
		retire(d.RuleID)
	case events.RuleHit:
		b.exec(`INSERT INTO rule_hit VALUES ($1, $2, $3, $4, $5, $6)`, d.RuleID, e.Sequence, e.Time, d.IngestID, d.Version, d.ObjectIDs)
	case events.SampleAccepted:
		for _, hit := range d.RuleHits {
			b.exec(`INSERT INTO rule_hit (rule, sequence, time, version, analysis) VALUES ($1, $2, $3, $4, $5)`,
				hit.RuleID, e.Sequence, e.Time, hit.Version, d.AnalysisID)
		}
	case events.RuleFailed:
		b.exec(`UPDATE rule SET failed_at = $3, failed_ingest = $4, failure = $5 WHERE id = $1 AND active_version = $2`,
			d.RuleID, d.Version, e.Time, d.IngestID, d.Error)
	}
}
