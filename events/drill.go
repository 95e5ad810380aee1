package events

import "time"

// DrillStream holds a drill's visits, which would only crowd the engagement's.
func DrillStream(drillID string) string { return StreamPrefix + "drill-" + drillID }

var drillEvents = []Event{DrillOpened{}, DrillVisited{}}

// DrillOpened is in one append with the start of its step. The id is the link's last part, and opens nothing else.
type DrillOpened struct {
	DrillID  string    `json:"drill_id"`
	RunID    string    `json:"run_id"`
	Step     int       `json:"step"`
	ClosesAt time.Time `json:"closes_at"`
}

// Type implements [Event].
func (DrillOpened) Type() string { return "drill.opened.v1" }

// Subjects implements [Event].
func (e DrillOpened) Subjects() []string { return []string{e.DrillID, e.RunID} }

// DrillVisited counts a visit. Nothing is recorded of the visitor.
type DrillVisited struct {
	DrillID string `json:"drill_id"`
	RunID   string `json:"run_id"`
	// JobID is the same for every visit, since only the first changes the result's status.
	JobID string `json:"job_id"`
}

// Job implements [JobRequester].
func (e DrillVisited) Job() JobRequest { return JobRequest{ID: e.JobID, Kind: KindRunFiling} }

// Type implements [Event].
func (DrillVisited) Type() string { return "drill.visited.v1" }

// Subjects implements [Event].
func (e DrillVisited) Subjects() []string { return []string{e.DrillID, e.RunID} }
