package projections

import (
	"cmp"
	"strings"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/detection/queue"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/storage/rowkey"
)

func (b *batch) alert(e event) {
	switch d := e.Event.(type) {
	case events.AlertOpened:
		b.openAlert(e, d)
		b.addAlertMatches(e, d.AlertMatch)
	case events.AlertsMatched:
		b.addAlertMatches(e, d.Matches...)
	case events.AlertUpdated:
		resolution, assignee := nullIfEmpty(d.Resolution), nullIfEmpty(d.AssigneeID)
		b.exec(`UPDATE raised_alert SET revision = $2, status = $3, resolution = $4, assignee = $5 WHERE id = $1`,
			d.AlertID, e.Revision, d.Status, resolution, assignee)
		b.exec(`INSERT INTO alert_action VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
			d.AlertID, e.Sequence, e.Time, e.Tenant, e.Actor.ID, d.Status, resolution, assignee, d.Changes, nullIfEmpty(d.Note))
	case events.AlertInvestigated:
		b.exec(`UPDATE raised_alert SET investigation = $2 WHERE id = $1`, d.AlertID, d.InvestigationID)
		b.exec(`INSERT INTO alert_action (alert, sequence, time, tenant, user_id, investigation) VALUES ($1, $2, $3, $4, $5, $6)`,
			d.AlertID, e.Sequence, e.Time, e.Tenant, e.Actor.ID, d.InvestigationID)
	}
}

// alertSubject is empty for an overflow, whose event names only the first thing that it took.
func alertSubject(d events.AlertOpened) queue.Subject {
	if d.Kind == events.AlertOfOverflow {
		return queue.Subject{}
	}
	return queue.Subject{Value: d.Value, RuleID: d.RuleID, Sample: d.Sample}
}

// alertAnalysis is nil unless the alert is of a sample.
func alertAnalysis(d events.AlertOpened) *string {
	if d.Kind != events.AlertOfSample {
		return nil
	}
	return &d.AnalysisID
}

func (b *batch) openAlert(e event, d events.AlertOpened) {
	of := alertSubject(d)
	var valueKey []byte
	if of.Value != "" {
		valueKey = value.Parse(of.Value).AppendKey(rowkey.OfValues(e.Tenant))
	}
	b.exec(`INSERT INTO raised_alert VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18)`,
		d.AlertID, e.Sequence, e.Revision, e.Time, e.Tenant, d.Kind, d.Title, d.Severity, of.Key(e.Tenant),
		nullIfEmpty(of.Value), valueKey, nullIfEmpty(d.IndicatorID), nullIfZero(d.KnownSince), d.Retroactive,
		nullIfEmpty(of.RuleID), nullIfEmpty(d.RuleVersion), nullIfEmpty(of.Sample), alertAnalysis(d))
}

// addAlertMatches changes each alert once, however many of the matches are its own.
func (b *batch) addAlertMatches(e event, matches ...events.AlertMatch) {
	var rows columns
	var place int
	for _, m := range matches {
		match := queue.Match{
			Subject:  queue.Subject{Value: m.Value, RuleID: m.RuleID},
			OriginID: cmp.Or(m.BatchID, m.IngestID, m.AnalysisID), Segment: m.Segment,
		}
		level, _ := stix.ParseTLP("tlp", m.TLP) // without one, it is none
		rows.add(match.Key(e.Tenant), e.Sequence, m.Count, m.AlertID, nullIfEmpty(m.BatchID), nullIfEmpty(m.IngestID),
			nullIfEmpty(m.RuleID), nullIfEmpty(m.Value), e.Tenant, int16(level), m.FirstSeen, m.LastSeen, e.Time, nullIfEmpty(m.AnalysisID))
		for i, record := range m.Examples {
			var objectID any
			if i < len(m.ObjectIDs) {
				objectID = m.ObjectIDs[i]
			}
			b.exec(`INSERT INTO alert_example VALUES ($1, $2, $3, $4, $5)`, m.AlertID, e.Sequence, place, record, objectID)
			place++
		}
	}
	b.execColumns(&rows, `
		WITH m (key, sequence, count, alert, batch, ingest, rule, value, tenant, tlp, first_seen, last_seen, time, analysis) AS (
			SELECT * FROM unnest($1::uuid[], $2::bigint[], $3::bigint[], $4::text[]::uuid[], $5::text[]::uuid[], $6::text[]::uuid[],
				$7::text[]::uuid[], $8::text[], $9::text[], $10::smallint[], $11::timestamptz[], $12::timestamptz[], $13::timestamptz[],
				$14::text[]::uuid[])
		), kept AS (
			INSERT INTO alert_match SELECT key, sequence, count, alert, batch, ingest, rule, value, tenant, analysis FROM m
		)
		UPDATE raised_alert a SET count = a.count + s.count, tlp = greatest(a.tlp, s.tlp), matched_at = s.time,
			first_seen = least(a.first_seen, s.first_seen), last_seen = greatest(a.last_seen, s.last_seen)
		FROM (SELECT alert, sum(count), max(tlp), min(first_seen), max(last_seen), max(time) FROM m GROUP BY 1)
			AS s (alert, count, tlp, first_seen, last_seen, time)
		WHERE a.id = s.alert AND a.id = ANY ($4::text[]::uuid[])`)
}

// describeAlertUpdate words it as [batch.describeActivity] does other changes.
func describeAlertUpdate(d events.AlertUpdated) string {
	words := map[string]string{
		"status": "status: " + d.Status, "resolution": "resolution: " + cmp.Or(d.Resolution, "none"), "assignee_id": "assignee",
	}
	var changes []string
	for _, field := range d.Changes {
		changes = append(changes, words[field])
	}
	if d.Note != "" {
		changes = append(changes, "note")
	}
	return strings.Join(changes, ", ")
}
