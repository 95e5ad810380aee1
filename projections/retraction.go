package projections

import (
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/storage/rowkey"
)

// isRetracted holds for the ingest i while a retraction covers it.
const isRetracted = `EXISTS (SELECT FROM retraction r
	WHERE r.tenant = i.tenant AND r.undone_at IS NULL AND (r.ingest = i.id OR r.source = i.source))`

func (b *batch) retraction(e event) {
	markIngests := func(retractionID string) {
		b.exec(`UPDATE ingest i SET retracted = NOT retracted
			WHERE id = ANY (ARRAY(SELECT ingest FROM retraction_ingest WHERE retraction = $1)) AND retracted <> `+isRetracted, retractionID)
	}
	switch d := e.Event.(type) {
	case events.RetractionMade:
		b.exec(`INSERT INTO retraction (id, sequence, time, tenant, made_by, source, ingest, reason, job,
				objects, objects_retracted, objects_reverted, values_lost, values_regained)
			VALUES ($1, $2, $3, $4, $5, nullif($6, '')::uuid, nullif($7, '')::uuid, $8, $9, $10, $11, $12, $13, $14)`,
			d.RetractionID, e.Sequence, e.Time, e.Tenant, e.Actor, d.SourceID, d.IngestID, stix.Printable(d.Reason), d.JobID,
			d.Objects, d.ObjectsRetracted, d.ObjectsReverted, d.ValuesLost, d.ValuesRegained)
		markIngests(d.RetractionID)
	case events.RetractionUndone:
		b.exec(`UPDATE retraction SET undone_at = $2, undone_by = $3, job = $4 WHERE id = $1`, d.RetractionID, e.Time, e.Actor, d.JobID)
		markIngests(d.RetractionID)
	}
}

// retractionItems counts, in the timeline of each investigation, the filed objects that a step of a retraction's job changed.
func (b *batch) retractionItems(e event, retractionID string, changed []rowkey.Key) {
	b.exec(`INSERT INTO timeline AS t
			(investigation, sequence, time, count, action, actor_kind, actor_id, actor_name, target_type, target_id, detail, output)
		SELECT filed.investigation, $3, $4, filed.n, CASE WHEN r.undone_at IS NULL THEN 'retraction.made' ELSE 'retraction.undone' END,
		       $5, $6, $7, 'retraction', r.id, r.reason, true
		FROM retraction r, (SELECT investigation, count(*) AS n FROM evidence WHERE key = ANY ($2) GROUP BY 1) filed WHERE r.id = $1
		ON CONFLICT (investigation, target_id, action) WHERE output DO UPDATE SET count = t.count + excluded.count`,
		retractionID, changed, e.Sequence, e.Time, e.Actor.Kind, stix.Printable(e.Actor.ID), stix.Printable(e.Actor.Name))
}
