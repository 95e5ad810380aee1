package events

import "time"

// The kinds of job that search past logs.
const (
	KindSweep    = "sweep"
	KindLookback = "lookback"
)

var sweepEvents = []Event{SweepRequested{}, LookbackRequested{}}

// SweepRequested asks whether values were ever seen. It is the first event of its job's stream.
type SweepRequested struct {
	JobID string `json:"job_id"`
	// ValuesBlob has Count values in their canonical form, one a line. Without it, the values are those live through SourceID.
	ValuesBlob string `json:"values_blob,omitempty"`
	Count      int    `json:"count,omitzero"`
	SourceID   string `json:"source_id,omitempty"`
	// Since and Until bound the records' own times.
	Since time.Time `json:"since,omitzero"`
	Until time.Time `json:"until,omitzero"`
}

// Type implements [Event].
func (SweepRequested) Type() string { return "sweep.requested.v1" }

// Subjects implements [Event].
func (e SweepRequested) Subjects() []string { return []string{e.JobID, e.SourceID} }

// Blobs implements [BlobNamer].
func (e SweepRequested) Blobs() []Blob { return named(Blob{Evidence, e.ValuesBlob}) }

// Job implements [JobRequester].
func (e SweepRequested) Job() JobRequest { return JobRequest{ID: e.JobID, Kind: KindSweep} }

// LookbackRequested asks for the kept logs to be searched for the values that have become live since a point of the
// history, and up to this event. It is the first event of its job's stream. The job's id derives from that of the
// tenant's look back before it, so one runs at a time.
type LookbackRequested struct {
	JobID     string    `json:"job_id"`
	After     int64     `json:"after"`
	AfterTime time.Time `json:"after_time"`
}

// Type implements [Event].
func (LookbackRequested) Type() string { return "lookback.requested.v1" }

// Subjects implements [Event].
func (e LookbackRequested) Subjects() []string { return []string{e.JobID} }

// Job implements [JobRequester].
func (e LookbackRequested) Job() JobRequest { return JobRequest{ID: e.JobID, Kind: KindLookback} }
