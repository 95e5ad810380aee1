package projections

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/storage/rowkey"
)

// retractWhole marks the objects that lose all their arrivals at once, of those that the retraction $1 touches between
// two sequences. It selects their keys, and then those of the others, which must be folded anew.
//
// That is the usual case. Such a row is the fold of its arrivals already, so little is left of what [standingOf] does,
// and its past is kept for the moment $4 without a call of the trigger for each row.
const retractWhole = `
	WITH touched AS (
		SELECT DISTINCT key FROM (
			SELECT key, ingest FROM arrival WHERE sequence BETWEEN $2 AND $3 AND version IS NOT NULL
			UNION ALL SELECT key, ingest FROM withdrawal WHERE sequence BETWEEN $2 AND $3 OFFSET 0
		) steps WHERE ingest IN (SELECT ingest FROM retraction_ingest WHERE retraction = $1) IS TRUE
	), lost AS (
		SELECT o.* FROM touched, LATERAL (SELECT * FROM object WHERE key = touched.key OFFSET 0) o
		WHERE NOT o.doubted AND NOT EXISTS (
			SELECT FROM arrival a WHERE key = o.key AND version IS NOT NULL
			AND NOT (SELECT retracted FROM ingest WHERE id = a.ingest) OFFSET 0)
	), kept AS (
		INSERT INTO object_old SELECT *, $4::bigint FROM lost WHERE _since < $4
	), marked AS (
		UPDATE object SET level = level_ever, markings = markings_ever, doubted = true, retracted = true,
			withdrawn = false, held = false, lists = NULL, sources = NULL, seen = NULL, _since = $4
		WHERE key = ANY (ARRAY(SELECT key FROM lost))
	), counted AS (
		UPDATE object_count c SET n = c.n - l.n FROM (SELECT tenant, type, count(*) AS n FROM lost GROUP BY 1, 2) l
		WHERE (c.tenant, c.type) = (l.tenant, l.type)
	)
	SELECT ARRAY(SELECT key FROM lost), ARRAY(SELECT key FROM touched EXCEPT SELECT key FROM lost)`

func (b *batch) applyRetraction(ctx context.Context, e event, d events.RetractionApplied) (*objects, error) {
	var changed, keys []rowkey.Key
	b.queue(retractWhole, d.RetractionID, d.First, d.Last, b.moment).QueryRow(func(row pgx.Row) error {
		return row.Scan(&changed, &keys)
	})
	if err := b.send(ctx); err != nil {
		return nil, err
	}
	all, err := loadObjects(ctx, b.tx, keys)
	if err != nil {
		return nil, err
	}
	for key := range all.byKey {
		all.histories[key] = nil
	}
	if err := all.loadHistories(ctx); err != nil {
		return nil, err
	}
	for key, o := range all.byKey {
		before := all.current(key)
		all.refold(o)
		if all.current(key) != before {
			changed = append(changed, key)
		}
	}
	b.retractionItems(e, d.RetractionID, changed)
	return all, nil
}
