package events

import (
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// JobStream holds a job's claims, steps, output and end. Every append to it ends with
// one of the events in this file, so its tail alone gives the job's state.
func JobStream(jobID string) string { return StreamPrefix + "job-" + jobID }

// OfJob tells the events in this file from a job's output by the stored type, so that output need not be decoded.
func (s Stored) OfJob() bool { return strings.HasPrefix(s.Type, "job.") }

// JobRequester is an event that asks for work. It is the queue entry itself: it is
// appended with its cause, on the cause's stream or as the first of the job's own,
// and its actor owns the job. A second request for the same id changes nothing.
type JobRequester interface{ Job() JobRequest }

// JobRequest places a job in the queue.
type JobRequest struct {
	// ID is a UUID in its canonical form.
	ID   string
	Kind string
	// Priority orders the jobs of one kind, lowest first, then oldest.
	Priority int
}

// The kinds of job that the workbench starts.
const (
	KindBuild       = "build_investigation"
	KindExpand      = "expand_node"
	KindMaterialize = "materialize"
	KindGaps        = "gap_detection"
	KindReport      = "report_draft"
)

// The ways in which a job ends.
const (
	JobSuccess   = "success"
	JobFailed    = "failed"
	JobCancelled = "cancelled"
)

var jobEvents = []Event{JobClaimed{}, JobRenewed{}, JobProgressed{}, JobYielded{}, JobReleased{}, JobErrored{}, JobEnded{}}

// JobClaimed gives the job to one worker until the lease runs out.
type JobClaimed struct {
	JobID      string    `json:"job_id"`
	Worker     string    `json:"worker"`
	LeaseUntil time.Time `json:"lease_until"`
}

// Type implements [Event].
func (JobClaimed) Type() string { return "job.claimed.v1" }

// Subjects implements [Event].
func (e JobClaimed) Subjects() []string { return []string{e.JobID} }

// JobRenewed extends the lease of a job that has had nothing else to say.
type JobRenewed struct {
	JobID      string    `json:"job_id"`
	LeaseUntil time.Time `json:"lease_until"`
}

// Type implements [Event].
func (JobRenewed) Type() string { return "job.renewed.v1" }

// Subjects implements [Event].
func (e JobRenewed) Subjects() []string { return []string{e.JobID} }

// JobProgressed closes a step: the output before it in the same append is done, and is never made again.
type JobProgressed struct {
	JobID    string  `json:"job_id"`
	Progress float64 `json:"progress"`
	Message  string  `json:"message"`
	// Resume is all that a later attempt needs to carry on from here. Its shape belongs to the kind of job.
	Resume     jsontext.Value `json:"resume,omitzero"`
	LeaseUntil time.Time      `json:"lease_until"`
}

// Type implements [Event].
func (JobProgressed) Type() string { return "job.progressed.v1" }

// Subjects implements [Event].
func (e JobProgressed) Subjects() []string { return []string{e.JobID} }

// JobYielded is a partial result, for whoever watches. It is output, so it never ends an append.
type JobYielded struct {
	JobID  string         `json:"job_id"`
	Result jsontext.Value `json:"result"`
}

// Type implements [Event].
func (JobYielded) Type() string { return "job.yielded.v1" }

// Subjects implements [Event].
func (e JobYielded) Subjects() []string { return []string{e.JobID} }

// JobReleased hands the job back before its lease is over, as a server does when it shuts down.
type JobReleased struct {
	JobID string `json:"job_id"`
}

// Type implements [Event].
func (JobReleased) Type() string { return "job.released.v1" }

// Subjects implements [Event].
func (e JobReleased) Subjects() []string { return []string{e.JobID} }

// JobErrored says why a job cannot go on. [JobEnded] follows in the same append.
type JobErrored struct {
	JobID string `json:"job_id"`
	Error string `json:"error"`
}

// Type implements [Event].
func (JobErrored) Type() string { return "job.errored.v1" }

// Subjects implements [Event].
func (e JobErrored) Subjects() []string { return []string{e.JobID} }

// JobEnded is the last event of a job's stream.
type JobEnded struct {
	JobID  string         `json:"job_id"`
	Status string         `json:"status"`
	Result jsontext.Value `json:"result,omitzero"`
	Error  string         `json:"error,omitempty"`
	// ResultBlob holds the result instead, when that is large.
	ResultBlob string `json:"result_blob,omitempty"`
}

// Blobs implements [BlobNamer].
func (e JobEnded) Blobs() []Blob { return named(Blob{Evidence, e.ResultBlob}) }

// Type implements [Event].
func (JobEnded) Type() string { return "job.ended.v1" }

// Subjects implements [Event].
func (e JobEnded) Subjects() []string { return []string{e.JobID} }
