package events

var gapEvents = []Event{GapsRequested{}}

// GapsRequested asks what an investigation's evidence lacks. It is the first event of its job's stream.
type GapsRequested struct {
	JobID           string `json:"job_id"`
	InvestigationID string `json:"investigation_id"`
}

// Type implements [Event].
func (GapsRequested) Type() string { return "gaps.requested.v1" }

// Subjects implements [Event].
func (e GapsRequested) Subjects() []string { return []string{e.InvestigationID, e.JobID} }

// Job implements [JobRequester].
func (e GapsRequested) Job() JobRequest { return JobRequest{ID: e.JobID, Kind: KindGaps} }
