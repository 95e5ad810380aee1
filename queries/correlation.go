package queries

import (
	"context"
	"math"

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

// Matches returns the workspace objects that an investigation's seeds match, oldest first, up to the bounds in [correlate].
func (q *Queries) Matches(ctx context.Context, tenant, id string) ([]correlate.Finding, error) {
	return read(ctx, q, tenant, func(v view) ([]correlate.Finding, error) {
		if err := v.requireInvestigation(ctx, tenant, id); err != nil {
			return nil, err
		}
		seeds, err := count(ctx, v, `SELECT count(*) FROM seed WHERE investigation = $1`, id)
		if err != nil || seeds == 0 {
			return nil, err
		}
		return v.matches(ctx, min(correlate.MostPerSeed, correlate.MostMatches/seeds), "s.investigation = $2", "true", id)
	})
}

// Watched returns the objects of one ingest that match a seed of an investigation that is not closed.
// One that a rule left unfiled for its stamp is not among them.
func (q *Queries) Watched(ctx context.Context, tenant, ingestID string, barring []string) ([]correlate.Finding, error) {
	return read(ctx, q, anyTenant, func(v view) ([]correlate.Finding, error) {
		return v.matches(ctx, math.MaxInt32, `s.tenant = $2 AND (SELECT status <> 'closed' FROM investigation WHERE id = s.investigation)`,
			`EXISTS (SELECT FROM arrival WHERE key = held.key AND ingest IS NOT DISTINCT FROM $3::uuid AND outcome <> 'rejected'
				AND NOT (SELECT retracted FROM ingest WHERE id = $3)
				AND NOT EXISTS (SELECT FROM json_array_elements(warnings) w WHERE w->>'code' = ANY ($4)))`, tenant, ingestID, barring)
	})
}

// matches takes conditions on the seed s, and on the object held, which is n once it is linkable. Their arguments start at $2.
// It stops after perSeed matches of a seed, the surest first, so nothing before that LIMIT may sort or group.
func (v view) matches(ctx context.Context, perSeed int, seeds, objects string, args ...any) ([]correlate.Finding, error) {
	rows, err := all[struct {
		InvestigationID, NodeID string
		Reason                  correlate.Reason
		correlate.Object
		Recorded, Crowded bool
	}](ctx, v, `
		SELECT s.investigation::text, s.id, CASE WHEN named THEN 'name' ELSE ('{value,range,hosted}'::text[])[m.reason] END,
		       m.id, m.type, m.label, m.origin, m.filed,
		       CASE WHEN named THEN m.filed AND s.found WHEN m.key = s.key THEN m.filed
		            ELSE EXISTS (SELECT FROM correlation WHERE (investigation, source, target) = (s.investigation, s.key, m.key) OFFSET 0) END,
		       m.found > $1::bigint
		FROM seed s
		CROSS JOIN LATERAL (SELECT s.kind IN ('cve', 'technique', 'name', 'stix_id') AS named) kind
		CROSS JOIN LATERAL (
			SELECT DISTINCT ON (key) * FROM (
				SELECT *, count(*) OVER () AS found FROM (
					SELECT held.key, held.reason, n.* FROM (
						SELECT key, version, 1 AS reason FROM object WHERE key IN (s.key, s.object)
						UNION ALL SELECT key, version, CASE WHEN n = 1 THEN 1 ELSE 2 END
						FROM unnest(s.lookups) WITH ORDINALITY l (lookup, n), LATERAL (SELECT * FROM observable WHERE value = lookup OFFSET 0) o
						UNION ALL SELECT key, version, 2 FROM observable WHERE network >> s.address
						UNION ALL SELECT key, version, 3 FROM observable o WHERE value > s.lookups[1] AND value < s.span_end AND o.kind = 'url'
					) held CROSS JOIN LATERAL `+linkable("held.key", "s.investigation")+` n
					WHERE held.version = (SELECT version FROM object WHERE key = held.key AND tenant = s.tenant)
					  AND `+objects+` AND (s.kind <> 'technique' OR n.type = 'attack-pattern')
					LIMIT $1::bigint + 1) one_more
				LIMIT $1::bigint) kept
			ORDER BY key, reason) m
		WHERE `+seeds+` AND NOT EXISTS (SELECT FROM evidence_barred WHERE investigation = s.investigation AND key = s.key)
		ORDER BY m.first, s.investigation, s.sequence, s.ordinal`, append([]any{perSeed}, args...)...)
	findings := make([]correlate.Finding, len(rows))
	for n, row := range rows {
		findings[n] = correlate.Finding{
			InvestigationID: row.InvestigationID, NodeID: row.NodeID, Reason: row.Reason, Object: row.Object,
			Recorded: row.Recorded, Crowded: row.Crowded,
		}
	}
	return findings, err
}

// Neighbours returns up to [correlate.MostAtOnce] of what a relationship or a reference joins to the nodes, unless the investigation has
// it already. With byValue, what matches a node that is a seed or shares a value with one counts too. The surest come first, then the oldest.
func (q *Queries) Neighbours(ctx context.Context, tenant, id string, nodeIDs []string, byValue bool) ([]correlate.Finding, error) {
	return read(ctx, q, tenant, func(v view) (matches []correlate.Finding, err error) {
		if err := v.requireInvestigation(ctx, tenant, id); err != nil {
			return nil, err
		}
		if byValue {
			matches, err = v.matches(ctx, correlate.MostAtOnce, "s.investigation = $2 AND s.id = ANY ($3)", "NOT n.filed", id, nodeIDs)
			if err != nil {
				return nil, err
			}
		}
		neighbourKeys, err := v.neighbourKeys(ctx, tenant, nodeIDs, byValue)
		if err != nil {
			return nil, err
		}
		rows, err := all[neighbourRow](ctx, v, neighboursSQL, id, neighbourKeys.nodes, neighbourKeys.kinds, neighbourKeys.keys, neighbourKeys.values,
			correlate.MostAtOnce)
		findings := make([]correlate.Finding, len(rows))
		for n, row := range rows {
			findings[n] = correlate.Finding{InvestigationID: id, NodeID: row.NodeID, Reason: row.Reason, Object: row.Object}
			if row.RelationshipID != "" {
				findings[n].Relationship = &correlate.Object{
					ID: row.RelationshipID, Type: "relationship", Label: row.Relation, Origin: row.RelationshipOrigin, Filed: row.RelationshipFiled,
				}
			}
		}
		return append(matches, findings...), err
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
// Nothing between the leads and the LIMIT sorts or groups, so the search stops there.
var neighboursSQL = `
	SELECT node, reason, id, type, label, origin, filed, joining_id, relation, joining_origin, joining_filed FROM (
	SELECT lead.node, p.reason, n.*, r.first AS joining_first, coalesce(r.id, '') AS joining_id, coalesce(r.label, '') AS relation,
	       coalesce(r.origin, '') AS joining_origin, coalesce(r.filed, false) AS joining_filed
	FROM (SELECT * FROM unnest($2::text[], $3::text[], $4::uuid[], $5::bytea[]) AS l (node, kind, key, value) ORDER BY kind <> 'value') lead
	CROSS JOIN LATERAL (
		SELECT lead.key, NULL::uuid AS relationship, 'neighbour' AS reason WHERE lead.kind = 'reference'
		UNION ALL
		SELECT key, NULL, 'value' FROM observable held
		WHERE lead.kind = 'value' AND held.value = lead.value AND version = (SELECT version FROM object WHERE key = held.key)
		UNION ALL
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
	LIMIT $6) found
	ORDER BY reason DESC, first, joining_first, node COLLATE "C"`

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
		for _, ref := range object.IndexedRefs() {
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
