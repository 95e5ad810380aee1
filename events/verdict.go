package events

import "time"

// VerdictStream holds the judgements of one analysis, so that of two that are made at once only one is recorded.
func VerdictStream(analysisID string) string { return StreamPrefix + "verdict-" + analysisID }

var verdictEvents = []Event{AnalysisJudged{}}

// AnalysisJudged is the verdict on one file by itself, and replaces any earlier one. The verdict that is shown is the
// worst of this and of those on all that the file holds. The first release recorded none.
type AnalysisJudged struct {
	AnalysisID string          `json:"analysis_id"`
	Level      string          `json:"level"`
	Reasons    []VerdictReason `json:"reasons,omitempty"`
}

// VerdictReason is one ground of a verdict.
type VerdictReason struct {
	Level      string `json:"level"`
	Code       string `json:"code"`
	Message    string `json:"message"`
	AnalysisID string `json:"analysis_id"`
	// Value is the hash, link or sender that an indicator covers. The rest is of that indicator.
	Value       string    `json:"value,omitzero"`
	IndicatorID string    `json:"indicator_id,omitzero"`
	KnownSince  time.Time `json:"known_since,omitzero"`
	TLP         string    `json:"tlp,omitzero"`
}

// Type implements [Event].
func (AnalysisJudged) Type() string { return "analysis.judged.v1" }

// Subjects implements [Event].
func (e AnalysisJudged) Subjects() []string {
	ids := []string{e.AnalysisID}
	for _, reason := range e.Reasons {
		ids = append(ids, reason.IndicatorID)
	}
	return ids
}
