package workbench

import (
	"time"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/platform/etag"
	"github.com/custody/custody/queries"
)

// RaisedAlertJSON is exported because the OpenAPI generator skips an embedded type that is not.
type RaisedAlertJSON struct {
	ID                string     `json:"id" format:"uuid"`
	Kind              string     `json:"kind" enum:"indicator,rule,sample,overflow"`
	Title             string     `json:"title"`
	Severity          string     `json:"severity" enum:"low,medium,high,critical"`
	Status            string     `json:"status" enum:"new,acknowledged,closed"`
	Resolution        *string    `json:"resolution" doc:"true_positive, false_positive or benign, once it is closed."`
	AssigneeID        *string    `json:"assignee_id" format:"uuid"`
	Value             *string    `json:"value" doc:"The indicator's, which covers what was seen."`
	IndicatorID       *string    `json:"indicator_id"`
	RuleID            *string    `json:"rule_id" format:"uuid"`
	RuleVersion       *int       `json:"rule_version" doc:"The one that opened it."`
	AnalysisID        *string    `json:"analysis_id" format:"uuid" doc:"The upload whose verdict is malicious."`
	Count             int64      `json:"count" doc:"Records and objects that hold the value, records and ingests that the rule hit, or uploads of the sample."`
	FirstSeen         time.Time  `json:"first_seen" doc:"By the records' own times, as is last_seen."`
	LastSeen          time.Time  `json:"last_seen"`
	KnownSince        *time.Time `json:"known_since" doc:"When the indicator first arrived."`
	Retroactive       bool       `json:"retroactive" doc:"The records that opened it had come before the indicator."`
	RetractedEvidence bool       `json:"retracted_evidence"`
	TLP               *string    `json:"tlp"`
	Examples          []string   `json:"examples" doc:"The first 10 records, each cut at 2 KiB."`
	InvestigationID   *string    `json:"investigation_id" format:"uuid" doc:"The last that it was filed into."`
	CreatedAt         time.Time  `json:"created_at"`
	MatchedAt         time.Time  `json:"matched_at" doc:"When it was last added to."`
	ETag              string     `json:"etag" doc:"For If-Match. Further matches do not move it."`
}

func alertOf(a queries.Alert) RaisedAlertJSON {
	return RaisedAlertJSON{
		ID: a.ID, Kind: a.Kind, Title: a.Title, Severity: a.Severity, Status: a.Status, Resolution: a.Resolution, AssigneeID: a.AssigneeID,
		Value: a.Value, IndicatorID: a.IndicatorID, RuleID: a.RuleID, RuleVersion: a.RuleVersion, AnalysisID: a.AnalysisID,
		Count: a.Count, FirstSeen: a.FirstSeen.UTC(), LastSeen: a.LastSeen.UTC(), KnownSince: inUTC(a.KnownSince),
		Retroactive: a.Retroactive, RetractedEvidence: a.RetractedEvidence, TLP: api.OrNull(a.TLP.String()), Examples: a.Examples,
		InvestigationID: a.InvestigationID, CreatedAt: a.OpenedAt.UTC(), MatchedAt: a.MatchedAt.UTC(), ETag: etag.Of(a.Revision),
	}
}

type alertDetailsJSON struct {
	RaisedAlertJSON
	History   []alertActionJSON `json:"history" doc:"What analysts did, oldest first."`
	Left      []leftOverJSON    `json:"left" doc:"Of an overflow: the first 1,000 values and rules that got no alert of their own."`
	LeftTotal int               `json:"left_total"`
}

type alertActionJSON struct {
	Time            time.Time `json:"time"`
	UserID          string    `json:"user_id" format:"uuid"`
	Changes         []string  `json:"changes" doc:"Which of status, resolution and assignee_id it changed."`
	Status          *string   `json:"status"`
	Resolution      *string   `json:"resolution"`
	AssigneeID      *string   `json:"assignee_id" format:"uuid"`
	Note            *string   `json:"note"`
	InvestigationID *string   `json:"investigation_id" format:"uuid" doc:"Set, in place of the others, where the alert was filed."`
}

type leftOverJSON struct {
	Value      *string `json:"value"`
	RuleID     *string `json:"rule_id" format:"uuid"`
	AnalysisID *string `json:"analysis_id" format:"uuid"`
	Count      int64   `json:"count"`
}

func alertDetailsOf(a queries.Alert, d queries.AlertDetails) alertDetailsJSON {
	return alertDetailsJSON{
		RaisedAlertJSON: alertOf(a), LeftTotal: d.LeftTotal,
		Left: api.Map(d.Left, func(l queries.LeftOver) leftOverJSON { return leftOverJSON(l) }),
		History: api.Map(d.History, func(h queries.AlertAction) alertActionJSON {
			return alertActionJSON{h.Time.UTC(), h.UserID, h.Changes, h.Status, h.Resolution, h.AssigneeID, h.Note, h.InvestigationID}
		}),
	}
}

type alertChangeJSON struct {
	RaisedAlertJSON
	Change string `json:"change"`
}

type overviewAlertsJSON struct {
	Open   int               `json:"open" doc:"Those that are not closed."`
	New    int               `json:"new" doc:"Those of them that nobody has acknowledged."`
	Mine   int               `json:"mine" doc:"Those of them that are assigned to the caller."`
	Opened int               `json:"opened" doc:"All that were opened since the time."`
	Items  []RaisedAlertJSON `json:"items" doc:"Up to 20 that are open: the gravest first, and then the newest."`
}

func overviewAlertsOf(b queries.AlertsInBrief) overviewAlertsJSON {
	return overviewAlertsJSON{b.Open, b.New, b.Mine, b.Opened, api.Map(b.Foremost, alertOf)}
}
