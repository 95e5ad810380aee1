package projections

import "github.com/custody/custody/events"

func (b *batch) logs(e event) {
	switch d := e.Event.(type) {
	case events.LogBatchReceived:
		b.exec(`INSERT INTO log_batch (id, sequence, request, time, tenant, actor_kind, actor_id, actor_name, job,
				format, product, service, category, kept)
			VALUES ($1, $2, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)
			ON CONFLICT (id) DO UPDATE SET job = excluded.job, request = excluded.request, erased = false`,
			d.BatchID, e.Sequence, e.Time, e.Tenant, e.Actor.Kind, e.Actor.ID, e.Actor.Name, d.JobID,
			d.Format, d.Product, d.Service, d.Category, d.Kept)
		for number, s := range d.Segments {
			// A second job makes the filters again, since the first one's may have been erased.
			b.exec(`INSERT INTO log_segment (batch, number, blob, bytes) VALUES ($1, $2, $3, $4)
				ON CONFLICT (batch, number) DO UPDATE SET matched = false, filter = ''`,
				d.BatchID, number, s.Blob, s.Bytes)
		}
	case events.ErasureMade:
		b.exec(`UPDATE log_batch SET erased = true WHERE id = ANY ($1) AND request = ANY ($2)`, d.BatchIDs, d.NamedBy)
	case events.LogSegmentMatched:
		b.exec(`UPDATE log_segment SET matched = true, filter = $3, first_at = $4, last_at = $5, records = $6, skipped = $7,
				without_logsource = $8, indicator_matches = $9, rule_matches = $10, problems = $11, alerts = $12, failed_rules = $13
			WHERE batch = $1 AND number = $2`,
			d.BatchID, d.Segment, d.Filter, nullIfZero(d.First), nullIfZero(d.Last), d.Records, d.Skipped,
			d.WithoutLogsource, d.IndicatorMatches, d.RuleMatches, d.Problems, d.AlertIDs, d.FailedRules)
	}
}
