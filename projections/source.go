package projections

import (
	"time"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/intel/stix"
)

func (b *batch) source(e event) {
	const (
		columns = `revision, name, url, has_credential, interval_minutes, tlp, reliability, expire_after_days,
			value_column, enabled, next_poll_at`
		values    = `$2, $3, $4, $5, nullif($6, 0), $7, $8, nullif($9, 0), $10, $11, $12`
		succeeded = `UPDATE source SET last_poll_at = $2, last_success_at = $2, next_poll_at = $3, last_error = NULL,
			failures = 0 WHERE id = $1`
		listed = `UPDATE source SET listed_at = $2 WHERE id = $1`
	)
	settings := func(id string, s events.SourceSettings, next time.Time) []any {
		return []any{
			id, e.Revision, s.Name, s.URL, s.Credential != "", s.IntervalMinutes, s.TLP, s.Reliability, s.ExpireAfterDays,
			s.Column, s.Enabled, nullIfZero(next),
		}
	}
	switch d := e.Event.(type) {
	case events.SourceCreated:
		b.exec(`INSERT INTO source (id, `+columns+`, sequence, created_at, tenant, kind) VALUES ($1, `+values+`, $13, $14, $15, $16)`,
			append(settings(d.SourceID, d.SourceSettings, d.NextPollAt), e.Sequence, e.Time, e.Tenant, d.Kind)...)
	case events.SourceUpdated:
		b.exec(`UPDATE source SET (`+columns+`) = (`+values+`) WHERE id = $1`, settings(d.SourceID, d.SourceSettings, d.NextPollAt)...)
	case events.SourceDeleted:
		b.exec(`UPDATE source SET deleted = true, enabled = false, next_poll_at = NULL WHERE id = $1`, d.SourceID)
	case events.SourcePushed:
		b.exec(succeeded, d.SourceID, e.Time, nil)
	case events.PollRequested:
		b.exec(`UPDATE source SET next_poll_at = $2 WHERE id = $1`, d.SourceID, d.NextPollAt)
	case events.PollSucceeded:
		b.exec(succeeded, d.SourceID, e.Time, nullIfZero(d.NextPollAt))
		b.exec(listed, d.SourceID, e.Time)
	case events.IngestRequested:
		if d.Edition && d.SourceID != "" {
			b.exec(listed, d.SourceID, e.Time)
		}
	case events.PollFailed:
		b.exec(`UPDATE source SET last_poll_at = $2, next_poll_at = $3, last_error = $4, failures = failures + 1 WHERE id = $1`,
			d.SourceID, e.Time, nullIfZero(d.NextPollAt), stix.Printable(d.Error))
	}
}
