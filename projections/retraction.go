package projections

import (
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/intel/stix"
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
		b.exec(`INSERT INTO retraction (id, sequence, time, tenant, actor_kind, actor_id, actor_name,
				source, ingest, reason, objects, values_lost, job)
			VALUES ($1, $2, $3, $4, $5, $6, $7, nullif($8, '')::uuid, nullif($9, '')::uuid, $10, $11, $12, $13)`,
			d.RetractionID, e.Sequence, e.Time, e.Tenant, e.Actor.Kind, e.Actor.ID, e.Actor.Name,
			d.SourceID, d.IngestID, stix.Printable(d.Reason), d.Objects, d.ValuesLost, d.JobID)
		markIngests(d.RetractionID)
	case events.RetractionUndone:
		b.exec(`UPDATE retraction SET undone_at = $2, job = $3 WHERE id = $1`, d.RetractionID, e.Time, d.JobID)
		markIngests(d.RetractionID)
	}
}
