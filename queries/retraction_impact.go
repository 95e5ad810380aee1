package queries

import (
	"context"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// shownValues is how many of the values that it would lose, and of those that it would regain, a preview names.
const shownValues = 20

// RetractionPreview is what a retraction would change.
type RetractionPreview struct {
	events.RetractionImpact
	// Lost and Regained are the first of the values, sorted.
	Lost, Regained []string
}

// retractionScope is the source or the ingest that a retraction names. The retraction's id is nil until it is made.
type retractionScope struct {
	tenant                 string
	sourceID, ingestID, id *string
}

func newRetractionScope(tenant, sourceID, ingestID string) retractionScope {
	if sourceID != "" {
		return retractionScope{tenant: tenant, sourceID: &sourceID}
	}
	return retractionScope{tenant: tenant, ingestID: &ingestID}
}

// args are those of [withOwn], and then the others.
func (s retractionScope) args(others ...any) []any {
	return append([]any{s.tenant, s.sourceID, s.ingestID, s.id}, others...)
}

// RetractionImpact reckons what retracting a source, or else an ingest, would change. It refuses one that is unknown or is retracted.
func (q *Queries) RetractionImpact(ctx context.Context, tenant, sourceID, ingestID string) (events.RetractionImpact, error) {
	preview, err := read(ctx, q, tenant, func(v view) (RetractionPreview, error) {
		return q.impact(ctx, v, newRetractionScope(tenant, sourceID, ingestID))
	})
	return preview.RetractionImpact, err
}

// PreviewRetraction is [Queries.RetractionImpact] with examples, and with what relies on the ingests.
func (q *Queries) PreviewRetraction(
	ctx context.Context, by auth.Principal, sourceID, ingestID string,
) (preview RetractionPreview, relied Reliance, err error) {
	scope := newRetractionScope(by.Tenant, sourceID, ingestID)
	relied, err = read(ctx, q, by.Tenant, func(v view) (none Reliance, err error) {
		if preview, err = q.impact(ctx, v, scope); err != nil {
			return none, err
		}
		return q.reliance(ctx, v, by, scope)
	})
	return preview, relied, err
}

func (q *Queries) impact(ctx context.Context, v view, s retractionScope) (preview RetractionPreview, err error) {
	if err := v.mayRetract(ctx, s); err != nil {
		return preview, err
	}
	excused, err := q.excused(ctx, v, s.tenant)
	if err != nil {
		return preview, err
	}
	// No index finds an object's values, so observable must be read once, and not for each object, whatever the statistics say.
	if _, err := v.Exec(ctx, onlyIndexScans+`; SET LOCAL enable_nestloop = off`); err != nil {
		return preview, err
	}
	if preview, err = one[RetractionPreview](ctx, v, "impact", impactSQL, s.args(Now(ctx), excused, shownValues)...); err != nil {
		return preview, err
	}
	_, err = v.Exec(ctx, `SET LOCAL enable_nestloop = on`)
	return preview, err
}

// mayRetract lets a source that is deleted be retracted, since its objects stay. A retraction whose job failed may be made again.
func (v view) mayRetract(ctx context.Context, s retractionScope) error {
	noun, id := "source", s.sourceID
	if id == nil {
		noun, id = "ingest", s.ingestID
	}
	found, err := one[struct{ RetractedBy *string }](ctx, v, noun, `
		SELECT (SELECT min(r.id::text) FROM `+retractionsWithJob+`
		        WHERE r.tenant = $1 AND r.`+noun+` = $2 AND r.undone_at IS NULL AND j.status <> 'failed')
		FROM `+noun+` WHERE tenant = $1 AND id = $2`, s.tenant, id)
	if err == nil && found.RetractedBy != nil {
		return fault.Conflict("the %s is already retracted, by the retraction %s", noun, *found.RetractedBy)
	}
	return err
}

const (
	// withOwn starts a statement with the ingests of a [retractionScope] that no other retraction covers.
	withOwn = `WITH own AS MATERIALIZED (
		SELECT id FROM ingest i WHERE tenant = $1 AND (source = $2 OR id = $3) AND NOT EXISTS (
			SELECT FROM retraction r WHERE r.tenant = $1 AND r.undone_at IS NULL AND r.id IS DISTINCT FROM $4
			AND (r.ingest = i.id OR r.source = i.source) OFFSET 0))`
	// ownStep holds for an arrival or withdrawal r of those ingests, and otherStep for one that counts without them.
	ownStep   = `r.ingest IN (SELECT id FROM own)`
	otherStep = `(NOT ` + ownStep + ` AND ` + notRetracted + `)`
)

// The SQL below says what the projector's fold of an object's standing would give. The scenarios compare the two.

// hasArrival holds if an object has an arrival r that meets a condition.
func hasArrival(key, condition string) string {
	return `EXISTS (SELECT FROM arrival r WHERE r.key = ` + key + ` AND r.version IS NOT NULL AND ` + condition + ` OFFSET 0)`
}

// versionAmong selects an object's current version, and whether it is revoked, if only the arrivals r that meet a condition count.
func versionAmong(key, condition string) string {
	return `(SELECT version, revoked FROM (
		SELECT r.sequence, r.version, c.modified, max(c.modified) OVER () AS newest, bool_or(c.own_revoked) OVER () IS TRUE AS revoked
		FROM arrival r, LATERAL (SELECT coalesce(own_modified, ''), own_revoked FROM arrival WHERE sequence = r.version OFFSET 0) c (modified)
		WHERE r.key = ` + key + ` AND r.version IS NOT NULL AND ` + condition + `
	) versions WHERE modified IN ('', newest) ORDER BY sequence DESC LIMIT 1)`
}

// otherCarriers selects the columns of object that say what would still carry the object b.
// A withdrawal ends both ways of carrying it, on the list and outside it.
const otherCarriers = `(
	SELECT count(*) = 0 AS withdrawn, bool_or(NOT listed AND source IS NULL) IS TRUE AS held,
	       array_agg(CASE WHEN listed THEN b.key ELSE ` + nilUUID + ` END) AS lists,
	       array_agg(coalesce(source, ` + nilUUID + `)) AS sources, array_agg(time) AS seen
	FROM (
		SELECT DISTINCT ON (i.carrier, r.part, listed) i.source, r.time, coalesce(r.ends, i.edition OR r.part IS NOT NULL) AS listed
		FROM (SELECT sequence, ingest, part, time, NULL::boolean AS ends FROM arrival WHERE key = b.key AND version IS NOT NULL
		      UNION ALL SELECT sequence, ingest, part, NULL, unnest(ARRAY[true, false]) FROM withdrawal WHERE key = b.key) r,
		LATERAL (SELECT carrier, source, edition FROM ingest WHERE id = r.ingest OFFSET 0) i
		WHERE ` + otherStep + ` ORDER BY i.carrier, r.part, listed, r.sequence DESC
	) last WHERE time IS NOT NULL)`

const nilUUID = `'00000000-0000-0000-0000-000000000000'::uuid`

// impactSQL sets each object that the ingests touched as it is beside itself as it would be, and compares the live values of the two.
// A value that differs counts unless some other object keeps it live.
var impactSQL = withOwn + `,
	before AS MATERIALIZED (
		SELECT o.key, o.version, o.revoked, o.derived, o.retracted, o.withdrawn, o.held, o.lists, o.sources, o.seen,
		       touched.brought, NOT ` + hasArrival("o.key", otherStep) + ` AS alone
		FROM (
			SELECT key, bool_or(brought) AS brought FROM own, LATERAL (
				SELECT key, true AS brought FROM arrival WHERE ingest = own.id AND version IS NOT NULL
				UNION ALL SELECT key, false FROM withdrawal WHERE ingest = own.id OFFSET 0
			) steps GROUP BY key ORDER BY key
		) touched, ` + objectOf("touched.key") + `
	), after AS MATERIALIZED (
		SELECT b.key, kept.version, kept.revoked,
		       NOT ` + hasArrival("b.key", `r.version = kept.version AND `+otherStep+`
		           AND NOT (SELECT by_custody OR typed FROM provenance WHERE ingest = r.ingest)`) + ` AS derived,
		       carried.*, kept.version <> b.version AS reverted
		FROM before b, LATERAL ` + versionAmong("b.key", otherStep) + ` kept, LATERAL ` + otherCarriers + ` carried WHERE NOT b.alone
	), differing AS MATERIALIZED (
		SELECT h.value, h.text COLLATE "C" AS text, bool_or(o.afterwards) AS regained, array_agg(o.key) AS keys
		FROM observable h JOIN (
			SELECT key, version, revoked, derived, retracted, withdrawn, held, lists, sources, seen, false AS afterwards FROM before
			UNION ALL SELECT key, version, revoked, derived, false, withdrawn, held, lists, sources, seen, true FROM after
		) o ON (o.key, o.version) = (h.key, h.version)
		WHERE ` + inForce("$5") + ` AND h.text <> ALL ($6)
		GROUP BY 1, 2 HAVING bool_or(o.afterwards) = bool_and(o.afterwards)
	), changed AS MATERIALIZED (
		SELECT text, regained FROM differing d WHERE NOT EXISTS (
			SELECT FROM observable h, ` + objectOf("h.key") + `
			WHERE h.value = d.value AND h.text = d.text AND h.key <> ALL (d.keys) AND o.version = h.version AND ` + inForce("$5") + ` OFFSET 0)
	)
	SELECT count(*) FILTER (WHERE brought), count(*) FILTER (WHERE brought AND alone), (SELECT count(*) FROM after WHERE reverted),
	       (SELECT count(*) FROM changed WHERE NOT regained), (SELECT count(*) FROM changed WHERE regained),
	       ARRAY(SELECT text FROM changed WHERE NOT regained ORDER BY text LIMIT $7),
	       ARRAY(SELECT text FROM changed WHERE regained ORDER BY text LIMIT $7)
	FROM before`
