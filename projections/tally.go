package projections

import "github.com/custody/custody/events"

func (b *batch) tally(e event) {
	switch d := e.Event.(type) {
	case events.SampleAccepted:
		b.addToTally(e, "samples", 1)
		b.addToTally(e, "rule_hits", len(d.RuleHits))
	case events.RuleHit:
		b.addToTally(e, "rule_hits", 1)
	}
}

// addToTally may be called more than once for an append, and still leaves one row.
func (b *batch) addToTally(e event, kind string, n int) {
	if n == 0 {
		return
	}
	b.exec(`INSERT INTO tally
		SELECT $1::text, $2::text, greatest($3, max(time)), $4::bigint, coalesce(max(total), 0) + $5
		FROM (SELECT time, total FROM tally WHERE tenant = $1 AND kind = $2 ORDER BY time DESC, sequence DESC LIMIT 1) last
		ON CONFLICT (tenant, kind, time, sequence) DO UPDATE SET total = excluded.total`, e.Tenant, kind, e.Time, b.moment, n)
}
