package queries

import "context"

// SourceName names a source of an object.
type SourceName struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// sourcesColumn selects the [SourceName] of each source that carries the object o, oldest first.
const sourcesColumn = `CASE WHEN o.sources IS NOT NULL THEN
	(SELECT json_agg(json_build_object('id', s.id, 'name', s.name) ORDER BY s.sequence) FROM source s WHERE s.id = ANY (o.sources)) END`

// stands holds if the version with this sequence, of the object o, has an arrival that is not retracted.
func stands(version string) string {
	return `(NOT o.doubted OR EXISTS (SELECT FROM arrival r WHERE r.key = o.key AND r.version = ` + version + ` AND ` + notRetracted + ` OFFSET 0))`
}

const (
	// notRetracted holds for such an arrival r.
	notRetracted = `NOT (SELECT retracted FROM ingest WHERE id = r.ingest)`
	// firstStanding selects the sequence of the first arrival of the object o that is not retracted, or else of its first.
	firstStanding = `coalesce(CASE WHEN o.doubted THEN
		(SELECT min(r.sequence + 0) FROM arrival r WHERE r.key = o.key AND r.version IS NOT NULL AND ` + notRetracted + `) END, o.first)`
)

// Worth is what a source adds to the workspace.
type Worth struct {
	// Objects are those that it carries. LiveValues are the distinct values that are live through it,
	// and OnlyHere those of them that are live through nothing else.
	Objects, LiveValues, OnlyHere int
}

// worth returns that of each source of a tenant, by id. One that carries nothing has no entry.
func (q *Queries) worth(ctx context.Context, v view, tenant string) (map[string]Worth, error) {
	excused, err := q.excused(ctx, v, tenant)
	if err != nil {
		return nil, err
	}
	if err := v.joinAllValues(ctx); err != nil {
		return nil, err
	}
	rows, err := all[struct {
		ID string
		Worth
	}](ctx, v, worthSQL, tenant, Now(ctx), excused)
	worth := make(map[string]Worth, len(rows))
	for _, row := range rows {
		worth[row.ID] = row.Worth
	}
	return worth, err
}

var worthSQL = `
	WITH live AS (
		SELECT h.text, CASE WHEN NOT o.sources && ` + expiringSources + ` THEN o.sources
			ELSE ARRAY(SELECT c.source FROM ` + carriers + ` WHERE coalesce(` + carriedUntil + ` > $2, true)) END AS sources, o.held
		FROM observable h JOIN object o ON (o.key, o.version) = (h.key, h.version)
		WHERE o.tenant = $1 AND ` + valid("$2") + ` AND h.text <> ALL ($3)
	), through AS (
		SELECT source, count(*) OVER (PARTITION BY text) = 1 AS alone FROM (
			SELECT DISTINCT text COLLATE "C", unnest(CASE WHEN held THEN sources || NULL::uuid ELSE sources END) AS source FROM live) pairs
	)
	SELECT s.id::text, carried.n, coalesce(l.n, 0), coalesce(l.alone, 0) FROM source s
	JOIN (
		SELECT source, sum(n)::bigint AS n
		FROM (SELECT sources, count(*) AS n FROM object WHERE tenant = $1 AND sources IS NOT NULL AND NOT withdrawn GROUP BY 1) alike,
		LATERAL (SELECT DISTINCT unnest(sources)) d (source) GROUP BY 1
	) carried ON carried.source = s.id
	LEFT JOIN (SELECT source, count(*) AS n, count(*) FILTER (WHERE alone) AS alone FROM through GROUP BY 1) l ON l.source = s.id`
