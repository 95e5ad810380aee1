package projections

import (
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/detection/severity"
)

// listDeliveries lists a message for each webhook that asks for an event. Its id is the event's.
func (b *batch) listDeliveries(e event) {
	data := noticeData(e.Event)
	if data == nil {
		return
	}
	var gravity *int
	if alert, ok := e.Event.(events.AlertOpened); ok {
		gravity = new(severity.Rank(alert.Severity))
	}
	subject, _ := data["id"].(string)
	b.exec(`INSERT INTO webhook_delivery (webhook, id, sequence, created_at, next_attempt_at, event, subject, gravity, data)
		SELECT id, $2, $3, $4, $4, $5::text, $6, $7::integer, $8 FROM webhook
		WHERE tenant = $1 AND enabled AND $5 = ANY (events) AND ($7 IS NULL OR $7 >= array_position($9::text[], min_severity))`,
		e.Tenant, [16]byte(e.ID), e.Sequence, e.Time, e.action(), subject, gravity, data, severity.Levels())
}

// noticeData names each member that may leave Custody, so that a new field of an event does not by itself.
func noticeData(e events.Event) map[string]any {
	switch d := e.(type) {
	case events.AlertOpened:
		of := alertSubject(d)
		return map[string]any{
			"id": d.AlertID, "kind": d.Kind, "title": d.Title, "severity": d.Severity, "tlp": nullIfEmpty(d.TLP),
			"value": nullIfEmpty(of.Value), "rule_id": nullIfEmpty(of.RuleID), "analysis_id": alertAnalysis(d), "count": d.Count,
			"first_seen": d.FirstSeen, "last_seen": d.LastSeen, "known_since": nullIfZero(d.KnownSince), "retroactive": d.Retroactive,
		}
	case events.SourceFailing:
		return map[string]any{"id": d.SourceID, "name": d.Name, "error": d.Error}
	case events.ReportPublished:
		// Its title and marking are in another part, from which the query adds them.
		return map[string]any{"id": d.ReportID, "investigation_id": d.InvestigationID, "sha256": d.SHA256}
	case events.RetractionMade:
		return map[string]any{
			"id": d.RetractionID, "source_id": nullIfEmpty(d.SourceID), "ingest_id": nullIfEmpty(d.IngestID),
			"reason": d.Reason, "objects": d.Objects, "values_lost": d.ValuesLost,
		}
	case events.EngagementKilled:
		return map[string]any{"reason": d.Reason, "operator": d.Operator}
	}
	return nil
}
