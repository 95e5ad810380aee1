package projections

import "github.com/custody/custody/events"

func (b *batch) lookback(e event) {
	if d, ok := e.Event.(events.LookbackRequested); ok {
		b.exec(`INSERT INTO lookback VALUES ($1, $2, $3, $4, $5, $6)
			ON CONFLICT (tenant) DO UPDATE SET (job, after, after_time, up_to, up_to_time) = ($2, $3, $4, $5, $6)`,
			e.Tenant, d.JobID, d.After, d.AfterTime, e.Sequence, e.Time)
	}
}
