package queries

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/internal/detection/rules"
	"github.com/custody/custody/internal/detection/rules/facts"
	"github.com/custody/custody/internal/intel/stix"
)

const runnableColumns = `rule::text, version, name, engine, body, diagnostics`

// objectRules are the activations of the rules that judge objects, with their versions.
const objectRules = `rule_activation JOIN (SELECT * FROM rule_version WHERE engine <> 'yara') v USING (rule, version)`

// activeAtIngest holds for the activations that were in force when the ingest $2 of the tenant $1 arrived.
// Filing a sample brings its results again, and so those that have judged them before are left out.
const activeAtIngest = `tenant = $1 AND int8range(since, until) @> (SELECT sequence FROM ingest WHERE id = $2)
	AND since > coalesce(` + sameResultsBefore + `, 0)`

// sameResultsBefore selects when Custody last ingested the same sample's results, if the ingest $2 is of such. They start with their grouping.
const sameResultsBefore = `(
	SELECT max((SELECT sequence FROM ingest WHERE id = earlier.ingest AND (SELECT by_custody FROM provenance WHERE ingest = id)))
	FROM (SELECT key, sequence, version FROM arrival WHERE ingest = $2 AND index = 0 OFFSET 0) grouped,
	LATERAL (SELECT ingest FROM arrival WHERE key = grouped.key AND sequence < grouped.sequence OFFSET 0) earlier
	WHERE (SELECT by_custody FROM provenance WHERE ingest = $2)
	  AND (SELECT own_origin FROM arrival WHERE sequence = grouped.version) = '` + string(stix.Sandbox) + `')`

// HasRulesFor reports whether any rule was active when an ingest arrived, and that changed an object or filed one anew.
func (q *Queries) HasRulesFor(ctx context.Context, tenant, ingestID string) (bool, error) {
	return read(ctx, q, anyTenant, func(v view) (has bool, err error) {
		err = v.QueryRow(ctx, `SELECT EXISTS (SELECT FROM `+objectRules+` WHERE `+activeAtIngest+`) AND EXISTS (
			SELECT FROM (SELECT * FROM arrival WHERE ingest = $2 ORDER BY index OFFSET 0) a WHERE version = sequence OR restores
			    OR EXISTS (SELECT FROM evidence e WHERE (e.investigation, e.key, e.sequence) = (a.investigation, a.key, a.sequence) OFFSET 0))`,
			tenant, ingestID).Scan(&has)
		return has, err
	})
}

// RulesFor returns the versions that were active when an ingest arrived. The answer never changes, nor does its order.
func (q *Queries) RulesFor(ctx context.Context, tenant, ingestID string) ([]rules.Rule, error) {
	return read(ctx, q, tenant, func(v view) ([]rules.Rule, error) {
		return all[rules.Rule](ctx, v, `SELECT `+runnableColumns+` FROM `+objectRules+`
			WHERE `+activeAtIngest+` ORDER BY since`, tenant, ingestID)
	})
}

// ActiveRules returns the versions that are at work on objects now.
func (q *Queries) ActiveRules(ctx context.Context, tenant string) ([]rules.Rule, error) {
	return read(ctx, q, tenant, func(v view) ([]rules.Rule, error) {
		return all[rules.Rule](ctx, v, `SELECT `+runnableColumns+` FROM `+objectRules+`
			WHERE tenant = $1 AND until IS NULL ORDER BY since`, tenant)
	})
}

// RuleVersion returns one version, for a job whose rights were judged when it was asked for.
func (q *Queries) RuleVersion(ctx context.Context, tenant, id string, version int) (rules.Rule, error) {
	return read(ctx, q, tenant, func(v view) (rules.Rule, error) {
		return one[rules.Rule](ctx, v, "rule", `SELECT `+runnableColumns+` FROM rule_version WHERE rule = $1 AND version = $2`, id, version)
	})
}

// Ingested is the source of the objects that one ingest brought, in the versions that it brought. A retracted one brought none.
func (q *Queries) Ingested(ctx context.Context, tenant, ingestID string) rules.Source {
	return func(w io.Writer) error {
		_, err := read(ctx, q, tenant, func(v view) (any, error) {
			allowed, err := q.allowlist(ctx, v, tenant)
			if err != nil {
				return nil, err
			}
			var (
				kind     string
				standing stix.Standing
				body     []byte
				level    stix.TLP
				current  bool
			)
			rows, _ := v.Query(ctx, `SELECT coalesce(a.body, (SELECT body FROM arrival WHERE sequence = a.version)), `+levelColumn+`, a.version = o.version,
					o.type, `+standingColumns+`
				FROM (SELECT key, version, body FROM arrival WHERE ingest = $1 AND version IS NOT NULL ORDER BY index) a
				CROSS JOIN LATERAL (SELECT * FROM object WHERE key = a.key LIMIT 1) o
				WHERE NOT (SELECT retracted FROM ingest WHERE id = $1)`, ingestID)
			return pgx.ForEachRow(rows, []any{
				&body, &level, &current, &kind, &standing.Revoked, &standing.Derived, &standing.Retracted, &standing.Withdrawn, &standing.Expires,
			}, func() error {
				if !current {
					level = earlierLevel(body, level)
				}
				if kind != "indicator" {
					return facts.Write(w, body, level)
				}
				indicator, err := stix.Parse(body)
				if err != nil {
					return err
				}
				return facts.Write(w, body, level, facts.LiveValues(indicator, standing, allowed, Now(ctx))...)
			})
		})
		return err
	}
}

// earlierLevel is the TLP of a version that has been replaced.
// A marking that would have to be looked up counts as the object's present level.
func earlierLevel(body []byte, present stix.TLP) stix.TLP {
	object, err := stix.Parse(body)
	if err != nil {
		return present
	}
	own, defined := object.Restriction(), map[string]stix.TLP{}
	for _, marking := range own.Markings {
		defined[marking] = present
	}
	return own.Resolve(defined)
}

// PastIngests returns the completed ingests of a tenant that brought an object and arrived between two times, inclusive, in the order of arrival.
func (q *Queries) PastIngests(ctx context.Context, tenant string, since, until time.Time) ([]rules.Ingest, error) {
	return read(ctx, q, tenant, func(v view) ([]rules.Ingest, error) {
		return all[rules.Ingest](ctx, v, `SELECT i.id::text, i.time FROM ingest i JOIN job j ON j.id = i.job
			WHERE i.tenant = $1 AND i.time BETWEEN $2 AND $3 AND j.status = 'success' AND i.filed + i.unfiled > 0 AND NOT i.retracted
			ORDER BY i.sequence`, tenant, since, until)
	})
}

// RulesForLog returns the rules that were active at a sequence, such as that of a batch of logs.
// Their key is the last change before it, so the bodies are read only for a child that does not have them yet.
func (q *Queries) RulesForLog(ctx context.Context, tenant string, sequence int64) (rules.LogRules, error) {
	const active = `tenant = $1 AND since <= $2 AND (until IS NULL OR until > $2)`
	changed, err := read(ctx, q, tenant, func(v view) (changed int64, err error) {
		err = v.QueryRow(ctx, `SELECT coalesce(max(CASE WHEN until <= $2 THEN until ELSE since END), 0) FROM rule_activation
			WHERE tenant = $1 AND since <= $2 AND EXISTS (SELECT FROM rule_activation WHERE `+active+`)`,
			tenant, sequence).Scan(&changed)
		return changed, err
	})
	if err != nil || changed == 0 {
		return rules.LogRules{}, err
	}
	return rules.LogRules{Key: fmt.Sprintf("tenant %q %d", tenant, changed), Load: func(ctx context.Context) ([]rules.Rule, error) {
		return read(ctx, q, tenant, func(v view) ([]rules.Rule, error) {
			return all[rules.Rule](ctx, v, `SELECT `+runnableColumns+` FROM rule_activation JOIN rule_version USING (rule, version)
				WHERE `+active+` AND engine = $3 ORDER BY since`, tenant, sequence, rules.YAML)
		})
	}}, nil
}
