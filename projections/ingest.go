package projections

import (
	"cmp"

	"github.com/custody/custody/events"
)

func (b *batch) ingest(e event) {
	switch d := e.Event.(type) {
	case events.IngestRequested:
		b.exec(`INSERT INTO ingest (id, tenant, source, actor_kind, actor_id, actor_name, job, sequence, time, carrier, edition,
				changes, passed_over, retracted)
			SELECT i.*, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, `+isRetracted+`
			FROM (SELECT $1::uuid, $2::text, nullif($3, '')::uuid) i (id, tenant, source)
			ON CONFLICT (id) DO UPDATE SET job = excluded.job`,
			d.IngestID, e.Tenant, d.SourceID, e.Actor.Kind, e.Actor.ID, e.Actor.Name, d.JobID, e.Sequence, e.Time,
			cmp.Or(d.SourceID, e.Actor.ID), d.Edition, d.Changes, d.PassedOver)
	case events.IngestDecided:
		if b.outcomes == nil {
			b.outcomes = map[string]events.Tally{}
		}
		tally := b.outcomes[d.IngestID]
		tally.Count(d.Outcome)
		b.outcomes[d.IngestID] = tally
	}
}

// writeOutcomes adds the decisions of an append to their ingests' totals.
func (b *batch) writeOutcomes() {
	for id, n := range b.outcomes {
		b.exec(`UPDATE ingest SET filed = filed + $2, unfiled = unfiled + $3, rejected = rejected + $4 WHERE id = $1`,
			id, n.Filed, n.Unfiled, n.Rejected)
	}
	b.outcomes = nil
}
