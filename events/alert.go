package events

import (
	"slices"
	"time"
)

// AlertsStream holds all of a tenant's alerts, so that a value, rule or sample has at most one that is open.
func AlertsStream(tenant string) string { return StreamPrefix + "alerts-" + tenant }

// The kinds of alert.
const (
	AlertOfIndicator = "indicator"
	AlertOfRule      = "rule"
	AlertOfSample    = "sample"
	// AlertOfOverflow lists what was found after the tenant had had its new alerts for the hour.
	AlertOfOverflow = "overflow"
)

// The statuses of an alert. It is open until it is closed.
const (
	AlertNew          = "new"
	AlertAcknowledged = "acknowledged"
	AlertClosed       = "closed"
)

var alertEvents = []Event{AlertOpened{}, AlertsMatched{}, AlertUpdated{}, AlertInvestigated{}, IngestAlertsRequested{}}

// AlertMatch is what one segment of a batch of logs, or one ingest, held of one value or rule; or it is one upload of a sample.
type AlertMatch struct {
	AlertID string `json:"alert_id"`
	// Value, RuleID or Sample, which is a SHA-256, says what was found.
	Value  string `json:"value,omitzero"`
	RuleID string `json:"rule_id,omitzero"`
	Sample string `json:"sample,omitzero"`
	// BatchID and Segment, IngestID or AnalysisID say where.
	BatchID    string `json:"batch_id,omitzero"`
	Segment    int    `json:"segment,omitzero"`
	IngestID   string `json:"ingest_id,omitzero"`
	AnalysisID string `json:"analysis_id,omitzero"`

	Count     int       `json:"count"`
	FirstSeen time.Time `json:"first_seen"`
	LastSeen  time.Time `json:"last_seen"`
	TLP       string    `json:"tlp,omitzero"`
	// Examples are the records for which the alert still had room.
	Examples []string `json:"examples,omitempty"`
	// ObjectIDs has the id of each example, if those are objects of an ingest.
	ObjectIDs []string `json:"object_ids,omitempty"`
}

// AlertOpened is the first match of a value or rule that had no open alert.
type AlertOpened struct {
	AlertMatch
	Kind     string `json:"kind"`
	Title    string `json:"title"`
	Severity string `json:"severity"`
	// IndicatorID made the value live, which it has been since KnownSince.
	IndicatorID string    `json:"indicator_id,omitzero"`
	KnownSince  time.Time `json:"known_since,omitzero"`
	RuleVersion int       `json:"rule_version,omitzero"`
	// Retroactive says that the records had come before the value was live.
	Retroactive bool `json:"retroactive,omitzero"`
}

// Type implements [Event].
func (AlertOpened) Type() string { return "alert.opened.v1" }

// Subjects implements [Event].
func (e AlertOpened) Subjects() []string {
	return []string{e.AlertID, e.RuleID, e.IndicatorID, e.BatchID, e.IngestID, e.AnalysisID}
}

// AlertsMatched adds to alerts that are open.
type AlertsMatched struct {
	Matches []AlertMatch `json:"matches"`
}

// Type implements [Event].
func (AlertsMatched) Type() string { return "alert.matched.v1" }

// Subjects implements [Event].
func (e AlertsMatched) Subjects() []string {
	ids := make([]string, len(e.Matches))
	for i, match := range e.Matches {
		ids[i] = match.AlertID
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// AlertUpdated is an analyst's work on an alert. It holds all three fields as they now are.
type AlertUpdated struct {
	AlertID    string `json:"alert_id"`
	Status     string `json:"status"`
	Resolution string `json:"resolution,omitzero"`
	AssigneeID string `json:"assignee_id,omitzero"`
	Note       string `json:"note,omitzero"`
	// Changes names the fields that differ from before.
	Changes []string `json:"changes"`
}

// Type implements [Event].
func (AlertUpdated) Type() string { return "alert.updated.v1" }

// Subjects implements [Event].
func (e AlertUpdated) Subjects() []string { return []string{e.AlertID} }

// AlertInvestigated says which ingest filed an alert's evidence, and into which investigation.
type AlertInvestigated struct {
	AlertID         string `json:"alert_id"`
	InvestigationID string `json:"investigation_id"`
	IngestID        string `json:"ingest_id"`
}

// Type implements [Event].
func (AlertInvestigated) Type() string { return "alert.investigated.v1" }

// Subjects implements [Event].
func (e AlertInvestigated) Subjects() []string {
	return []string{e.AlertID, e.InvestigationID, e.IngestID}
}

// KindIngestAlerts is the kind of job that raises the alerts of an ingest.
const KindIngestAlerts = "ingest_alerts"

// IngestAlertsRequested asks for alerts on the live values in an ingest's observables of origin sensor, or else on its hits.
// It is appended with the end of the job that found there to be any.
type IngestAlertsRequested struct {
	IngestID string `json:"ingest_id"`
	JobID    string `json:"job_id"`
	Hits     bool   `json:"hits,omitzero"`
}

// Type implements [Event].
func (IngestAlertsRequested) Type() string { return "ingest.alerts_requested.v1" }

// Subjects implements [Event].
func (e IngestAlertsRequested) Subjects() []string { return []string{e.IngestID, e.JobID} }

// Job implements [JobRequester].
func (e IngestAlertsRequested) Job() JobRequest {
	return JobRequest{ID: e.JobID, Kind: KindIngestAlerts}
}
