package projections

import "github.com/custody/custody/events"

func (b *batch) ingest(e event) {
	if d, ok := e.Event.(events.IngestRequested); ok {
		b.exec(`INSERT INTO ingest (id, tenant, actor_kind, actor_id, actor_name, job, sequence, time) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
			ON CONFLICT (id) DO UPDATE SET job = excluded.job`,
			d.IngestID, e.Tenant, e.Actor.Kind, e.Actor.ID, e.Actor.Name, d.JobID, e.Sequence, e.Time)
	}
}

// countOutcomes adds the gathered arrivals to their ingests' totals.
func (b *batch) countOutcomes() {
	totals := map[string]*events.Tally{}
	for _, a := range b.arrivals {
		if totals[a.decision.IngestID] == nil {
			totals[a.decision.IngestID] = &events.Tally{}
		}
		totals[a.decision.IngestID].Count(a.decision.Outcome)
	}
	for id, n := range totals {
		b.exec(`UPDATE ingest SET filed = filed + $2, unfiled = unfiled + $3, rejected = rejected + $4 WHERE id = $1`,
			id, n.Filed, n.Unfiled, n.Rejected)
	}
}
