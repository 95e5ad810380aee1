package queries

import (
	"context"
	"strings"
	"time"

	"github.com/custody/custody/internal/casework/dossier"
	"github.com/custody/custody/internal/detection/rules/facts"
	"github.com/custody/custody/internal/platform/fault"
)

// Rule is a rule in its newest version.
type Rule struct {
	ID, Name, Description, Body, Engine, Severity, Author, OwnerID string

	Tags, Techniques     []string
	Diagnostics          []facts.Diagnostic
	Version              int
	ActiveVersion        *int
	CreatedAt, UpdatedAt time.Time
	// These are set if the active version has failed to give a verdict on an ingest.
	FailedAt              *time.Time
	FailedIngest, Failure *string

	// Status is draft, active or disabled.
	Status   string
	Revision int64
	HitCount int
}

const (
	ruleStatus  = `CASE WHEN disabled THEN 'disabled' WHEN active_version IS NULL THEN 'draft' ELSE 'active' END`
	ruleColumns = `r.id::text, name, description, body, engine, severity, author, owner, tags, techniques, diagnostics,
		r.version, active_version, created_at, updated_at, failed_at, failed_ingest::text, failure,
		` + ruleStatus + `, r.revision, (SELECT count(*) FROM rule_hit h WHERE h.rule = r.id)
		+ (SELECT count(DISTINCT batch) FROM alert_match m WHERE m.rule = r.id AND batch IS NOT NULL)`
	newestVersions = `rule r JOIN rule_version v ON (v.rule, v.version) = (r.id, r.version)`
)

// RuleChange is one entry of a rule's audit trail.
type RuleChange struct {
	Time           time.Time
	Action, UserID string
	Version        int
	Changes        []string
}

const ruleChangeColumns = `time, action, user_id, version, changes`

// RuleFilter narrows the list, by the newest version of each rule.
type RuleFilter struct {
	Status, Engine, Severity string
	// Text is part of the name, the description, a tag or a technique. Technique takes in its sub-techniques.
	Text, Technique string
}

// Rules lists a tenant's rules, newest first.
func (q *Queries) Rules(ctx context.Context, tenant string, by RuleFilter, p Paging) (Page[Rule], error) {
	var f filter
	f.and("tenant = ?", tenant)
	if by.Status != "" {
		f.and(ruleStatus+" = ?", by.Status)
	}
	if by.Severity != "" {
		f.and("severity = ?", by.Severity)
	}
	if text := strings.ToLower(strings.TrimSpace(by.Text)); text != "" {
		f.and("strpos(lower_text, ?) > 0", text)
	}
	if by.Technique != "" {
		f.and("EXISTS (SELECT FROM unnest(techniques) t WHERE ? IN (t, split_part(t, '.', 1)))", by.Technique)
	}
	if by.Engine != "" {
		f.and("engine = ?", by.Engine)
	}
	return read(ctx, q, tenant, func(v view) (Page[Rule], error) {
		return list[Rule](ctx, v, ruleColumns, newestVersions, f, "sequence DESC", p)
	})
}

// Rule returns one rule and its whole audit trail, oldest first.
func (q *Queries) Rule(ctx context.Context, tenant, id string) (rule Rule, trail []RuleChange, err error) {
	rule, err = read(ctx, q, tenant, func(v view) (Rule, error) {
		rule, err := one[Rule](ctx, v, "rule", `SELECT `+ruleColumns+` FROM `+newestVersions+` WHERE r.id = $1 AND tenant = $2`, id, tenant)
		if err == nil {
			trail, err = all[RuleChange](ctx, v, `SELECT `+ruleChangeColumns+` FROM rule_audit WHERE rule = $1 ORDER BY sequence`, id)
		}
		return rule, err
	})
	return rule, trail, err
}

// RuleAudit pages a rule's audit trail, newest first.
func (q *Queries) RuleAudit(ctx context.Context, tenant, id string, p Paging) (Page[RuleChange], error) {
	return ofRule[RuleChange](ctx, q, tenant, id, ruleChangeColumns, "rule_audit", p)
}

// SavedRule is one version of a rule, and who saved it.
type SavedRule struct {
	Version                                   int
	Name, Description, Engine, Body, Severity string
	Tags                                      []string
	Diagnostics                               []facts.Diagnostic
	UserID                                    string
	CreatedAt                                 time.Time
}

// RuleVersions pages a rule's versions, newest first.
func (q *Queries) RuleVersions(ctx context.Context, tenant, id string, p Paging) (Page[SavedRule], error) {
	return ofRule[SavedRule](ctx, q, tenant, id,
		"version, name, description, engine, body, severity, tags, diagnostics, user_id, time",
		`rule_version JOIN (SELECT * FROM rule_audit WHERE action IN ('created', 'updated')) saved USING (rule, version)`, p)
}

// RuleHit is one ingest, or for a YARA rule one analysis, that a rule matched. Author is that of the Sigma body that did.
type RuleHit struct {
	IngestID   string
	Version    int
	ObjectIDs  []string
	Time       time.Time
	Author     string
	AnalysisID string
}

// RuleHits pages a rule's hits, newest first.
func (q *Queries) RuleHits(ctx context.Context, tenant, id string, p Paging) (Page[RuleHit], error) {
	return ofRule[RuleHit](ctx, q, tenant, id, `coalesce(ingest::text, ''), version, object_ids, time, author, coalesce(analysis::text, '')`,
		"rule_hit JOIN rule_version USING (rule, version)", p)
}

func ofRule[T any](ctx context.Context, q *Queries, tenant, id, columns, from string, p Paging) (Page[T], error) {
	return read(ctx, q, tenant, func(v view) (page Page[T], err error) {
		if n, err := count(ctx, v, `SELECT count(*) FROM rule WHERE id = $1 AND tenant = $2`, id, tenant); err != nil {
			return page, err
		} else if n == 0 {
			return page, fault.NotFound("no such rule")
		}
		var f filter
		f.and("rule = ?", id)
		return list[T](ctx, v, columns, from, f, "sequence DESC", p)
	})
}

// dossierRules finds the techniques that the tenant's active rules name.
func (v view) dossierRules(ctx context.Context, d *dossier.Dossier) (err error) {
	d.Watched, err = column[string](ctx, v, `SELECT DISTINCT unnest(techniques)
		FROM rule r JOIN rule_version v ON (v.rule, v.version) = (r.id, r.active_version) WHERE tenant = $1`, d.Tenant)
	return err
}
