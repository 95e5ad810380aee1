package queries

import (
	"context"

	"github.com/custody/custody/internal/intel/value"

	"github.com/custody/custody/internal/casework/correlate"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/storage/rowkey"
)

// linkable selects a [correlate.Object] by key, unless it must never be linked to the investigation.
// An id that is overlong, or that can only be shown escaped, could not be named in an event.
func linkable(key, investigation string) string {
	return `(SELECT a.id, o.type, a.label, o.origin, o.first, o.version,
			EXISTS (SELECT FROM evidence WHERE key = o.key AND investigation IS NOT DISTINCT FROM ` + investigation + `) AS filed
		FROM object o JOIN arrival a ON a.sequence = o.version
		WHERE o.key = ` + key + ` AND NOT o.retracted AND o.origin IS NOT NULL AND octet_length(a.id) <= 256 AND strpos(a.id, '\') = 0
		  AND NOT EXISTS (SELECT FROM evidence_barred WHERE investigation = ` + investigation + ` AND key = o.key)
		LIMIT 1)`
}

// Matches returns the workspace objects that an investigation's seeds match, oldest first.
func (q *Queries) Matches(ctx context.Context, tenant, id string) ([]correlate.Finding, error) {
	return read(ctx, q, tenant, func(v view) ([]correlate.Finding, error) {
		if err := v.requireInvestigation(ctx, tenant, id); err != nil {
			return nil, err
		}
		return v.matches(ctx, "s.investigation = $1", "true", id)
	})
}

// Watched returns the objects of one ingest that match a seed of an investigation that is not closed.
// One that a rule left unfiled for its stamp is not among them.
func (q *Queries) Watched(ctx context.Context, tenant, ingestID string, barring []string) ([]correlate.Finding, error) {
	return read(ctx, q, anyTenant, func(v view) ([]correlate.Finding, error) {
		return v.matches(ctx, `s.tenant = $1 AND (SELECT status <> 'closed' FROM investigation WHERE id = s.investigation)`,
			`EXISTS (SELECT FROM arrival WHERE key = m.key AND ingest IS NOT DISTINCT FROM $2::uuid AND outcome <> 'rejected'
				AND NOT (SELECT retracted FROM ingest WHERE id = $2)
				AND NOT EXISTS (SELECT FROM json_array_elements(warnings) w WHERE w->>'code' = ANY ($3)))`, tenant, ingestID, barring)
	})
}

func (v view) matches(ctx context.Context, seeds, objects string, args ...any) ([]correlate.Finding, error) {
	rows, err := all[struct {
		InvestigationID, NodeID string
		Reason                  correlate.Reason
		correlate.Object
		Recorded bool
	}](ctx, v, `
		SELECT s.investigation::text, s.id, CASE WHEN named THEN 'name' ELSE ('{value,range,hosted}'::text[])[m.reason] END,
		       n.id, n.type, n.label, n.origin, n.filed,
		       CASE WHEN named THEN n.filed AND s.found WHEN m.key = s.key THEN n.filed
		            ELSE EXISTS (SELECT FROM correlation WHERE (investigation, source, target) = (s.investigation, s.key, m.key)) END
		FROM seed s
		CROSS JOIN LATERAL (SELECT s.kind IN ('cve', 'technique', 'name', 'stix_id') AS named) kind
		CROSS JOIN LATERAL (
			SELECT key, min(reason) AS reason FROM (
				SELECT key, version, CASE WHEN n = 1 THEN 1 ELSE 2 END AS reason
				FROM unnest(s.lookups) WITH ORDINALITY l (lookup, n), LATERAL (SELECT * FROM observable WHERE value = lookup OFFSET 0) o
				UNION ALL SELECT key, version, 2 FROM observable WHERE network >> s.address
				UNION ALL SELECT key, version, 3 FROM observable o WHERE value > s.lookups[1] AND value < s.span_end AND o.kind = 'url'
				UNION ALL SELECT key, version, 1 FROM object WHERE key IN (s.key, s.object)
			) held WHERE version = (SELECT version FROM object WHERE key = held.key AND tenant = s.tenant) GROUP BY key) m
		CROSS JOIN LATERAL `+linkable("m.key", "s.investigation")+` n
		WHERE `+seeds+` AND `+objects+` AND (s.kind <> 'technique' OR n.type = 'attack-pattern')
		  AND NOT EXISTS (SELECT FROM evidence_barred WHERE investigation = s.investigation AND key = s.key)
		ORDER BY n.first, s.investigation, s.sequence, s.ordinal`, args...)
	findings := make([]correlate.Finding, len(rows))
	for n, row := range rows {
		findings[n] = correlate.Finding{InvestigationID: row.InvestigationID, NodeID: row.NodeID, Reason: row.Reason, Object: row.Object, Recorded: row.Recorded}
	}
	return findings, err
}

// Neighbours returns what a relationship or a reference joins to the nodes, and with byValue what shares
// a value with them, unless the investigation has it already. The surest come first, then the oldest.
func (q *Queries) Neighbours(ctx context.Context, tenant, id string, nodeIDs []string, byValue bool) ([]correlate.Finding, error) {
	return read(ctx, q, tenant, func(v view) ([]correlate.Finding, error) {
		if err := v.requireInvestigation(ctx, tenant, id); err != nil {
			return nil, err
		}
		neighbourKeys, err := v.neighbourKeys(ctx, tenant, nodeIDs, byValue)
		if err != nil {
			return nil, err
		}
		rows, err := all[neighbourRow](ctx, v, neighboursSQL, id, neighbourKeys.nodes, neighbourKeys.kinds, neighbourKeys.keys, neighbourKeys.values)
		findings := make([]correlate.Finding, len(rows))
		for n, row := range rows {
			findings[n] = correlate.Finding{InvestigationID: id, NodeID: row.NodeID, Reason: row.Reason, Object: row.Object}
			if row.RelationshipID != "" {
				findings[n].Relationship = &correlate.Object{
					ID: row.RelationshipID, Type: "relationship", Label: row.Relation, Origin: row.RelationshipOrigin, Filed: row.RelationshipFiled,
				}
			}
		}
		return findings, err
	})
}

type neighbourRow struct {
	NodeID string
	Reason correlate.Reason
	correlate.Object
	RelationshipID, Relation string
	RelationshipOrigin       stix.Origin
	RelationshipFiled        bool
}

// neighboursSQL leaves out the groupings that materializing writes: they belong to their own investigations.
var neighboursSQL = `
	SELECT lead.node, p.reason, n.id, n.type, n.label, n.origin, n.filed,
	       coalesce(r.id, ''), coalesce(r.label, ''), coalesce(r.origin, ''), coalesce(r.filed, false)
	FROM unnest($2::text[], $3::text[], $4::uuid[], $5::bytea[]) AS lead (node, kind, key, value)
	CROSS JOIN LATERAL (
		SELECT lead.key, NULL::uuid AS relationship, 'neighbour' AS reason WHERE lead.kind = 'reference'
		UNION
		SELECT key, NULL, 'value' FROM observable held
		WHERE lead.kind = 'value' AND held.value = lead.value AND version = (SELECT version FROM object WHERE key = held.key)
		UNION
		SELECT CASE WHEN a.relation IS NULL THEN ref.source WHEN a.source = lead.key THEN a.target ELSE a.source END,
		       CASE WHEN a.relation IS NOT NULL THEN ref.source END, 'neighbour'
		FROM reference ref CROSS JOIN LATERAL (SELECT relation, source, target FROM arrival WHERE sequence = ref.version LIMIT 1) a
		WHERE lead.kind = 'self' AND ref.target = lead.key AND ref.version = (SELECT version FROM object WHERE key = ref.source)
		  AND (a.relation IS NULL OR lead.key IN (a.source, a.target))
	) p
	CROSS JOIN LATERAL ` + linkable("p.key", "$1::uuid") + ` n
	LEFT JOIN LATERAL ` + linkable("p.relationship", "$1::uuid") + ` r ON true
	WHERE CASE WHEN p.relationship IS NULL THEN NOT n.filed ELSE NOT (n.filed AND r.filed) AND r.id IS NOT NULL END
	  AND n.type <> 'relationship' AND (n.type, n.origin) <> ('grouping', 'platform')
	ORDER BY p.reason DESC, n.first, r.first, lead.node COLLATE "C"`

// neighbourKeys are where to look from each node: at what refers to it (self), what it refers to, and its values.
type neighbourKeys struct {
	nodes, kinds []string
	keys         []rowkey.Key
	values       [][]byte
}

func (v view) neighbourKeys(ctx context.Context, tenant string, nodeIDs []string, byValue bool) (l neighbourKeys, err error) {
	bodies, err := column[[]byte](ctx, v,
		`SELECT (SELECT body FROM arrival WHERE sequence = o.version) FROM object o WHERE key = ANY ($1)`, rowkey.All(tenant, nodeIDs))
	for _, body := range bodies {
		object, err := stix.Parse(body)
		if err != nil {
			return l, err
		}
		add := func(kind, id string, valueKey []byte) {
			l.nodes, l.kinds = append(l.nodes, object.ID()), append(l.kinds, kind)
			l.keys, l.values = append(l.keys, rowkey.Of(tenant, id)), append(l.values, valueKey)
		}
		add("self", object.ID(), nil)
		for _, ref := range object.Refs() {
			add("reference", ref.Target, nil)
		}
		for _, held := range object.Held() {
			// Two files that are both called update.exe have nothing in common.
			if byValue && held.Kind != value.Name {
				add("value", "", held.AppendKey(rowkey.OfValues(tenant)))
			}
		}
	}
	return l, err
}

// requireInvestigation is for a job, whose rights were judged when it was asked for.
func (v view) requireInvestigation(ctx context.Context, tenant, id string) error {
	n, err := count(ctx, v, `SELECT count(*) FROM investigation WHERE id = $1 AND tenant = $2`, id, tenant)
	if err == nil && n == 0 {
		return fault.NotFound("the investigation has been deleted")
	}
	return err
}
