package events

import "time"

// The kinds of job that search past logs.
const (
	KindSweep    = "sweep"
	KindLookback = "lookback"
)

var sweepEvents = []Event{SweepRequested{}}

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
