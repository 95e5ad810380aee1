package events

import "time"

// LogBatchStream holds the requests for one batch of log records. The key is a hash of the tenant, the bytes and
// how they are to be read, so that a repeat meets the first. What matching found is on the job's stream.
func LogBatchStream(key string) string { return StreamPrefix + "logs-" + key }

// KindLogBatch is the kind of job that matches a batch against indicators and rules.
const KindLogBatch = "log_batch"

var logBatchEvents = []Event{LogBatchReceived{}, LogSegmentMatched{}}

// LogBatchReceived asks for a batch to be matched. If its job fails, the same bytes ask again,
// with the same BatchID. The batch is judged by what was in force at its first request.
type LogBatchReceived struct {
	BatchID string `json:"batch_id"`
	JobID   string `json:"job_id"`

	// Format is json, csv or lines.
	Format string `json:"format"`
	// These are the Sigma logsource that the sender stated, if any.
	Product  string `json:"product,omitempty"`
	Service  string `json:"service,omitempty"`
	Category string `json:"category,omitempty"`

	Segments []LogSegment `json:"segments"`
	// Kept says that the batch is to be searched later. If not, it gets no filters, and is erased once it is matched.
	Kept bool `json:"kept,omitzero"`
}

// LogSegment is a part of a batch that holds whole records, and can be read without the others.
type LogSegment struct {
	Blob  string `json:"blob"`
	Bytes int64  `json:"bytes"`
}

// Type implements [Event].
func (LogBatchReceived) Type() string { return "logs.received.v1" }

// Subjects implements [Event].
func (e LogBatchReceived) Subjects() []string { return []string{e.BatchID, e.JobID} }

// Blobs implements [BlobNamer].
func (e LogBatchReceived) Blobs() []Blob {
	blobs := make([]Blob, len(e.Segments))
	for i, segment := range e.Segments {
		blobs[i] = Blob{Log, segment.Blob}
	}
	return blobs
}

// Job implements [JobRequester].
func (e LogBatchReceived) Job() JobRequest { return JobRequest{ID: e.JobID, Kind: KindLogBatch} }

// LogSegmentMatched says that a segment has met the indicators and the rules, and that its alerts have been raised.
// A job matches its segments in order, each once.
type LogSegmentMatched struct {
	BatchID string `json:"batch_id"`
	// Segment is an index into the request's segments.
	Segment int `json:"segment"`
	// Filter is the blob that tells which values the segment may hold. Only a batch that is kept has filters.
	Filter string `json:"filter,omitempty"`
	// First and Last span the times of the records, if there are any.
	First time.Time `json:"first,omitzero"`
	Last  time.Time `json:"last,omitzero"`

	Records          int64 `json:"records"`
	Skipped          int64 `json:"skipped"`
	WithoutLogsource int64 `json:"without_logsource"`
	// These two count pairs of a record and a value or a rule.
	IndicatorMatches int64 `json:"indicator_matches"`
	RuleMatches      int64 `json:"rule_matches"`

	// Problems name the first of the records that were skipped.
	Problems []LogProblem `json:"problems,omitempty"`
	// FailedRules name the first of the rules that gave no verdict.
	FailedRules []LogRuleFailure `json:"failed_rules,omitempty"`
	// AlertIDs are the alerts that the segment opened or added to, up to 10,000.
	AlertIDs []string `json:"alert_ids,omitempty"`
}

// LogProblem says why a record was skipped. It quotes nothing of the record, which could then not be erased.
type LogProblem struct {
	Line   int64  `json:"line"`
	Reason string `json:"reason"`
}

// LogRuleFailure says why a rule gave no verdict on a segment.
type LogRuleFailure struct {
	RuleID string `json:"rule_id"`
	Error  string `json:"error"`
}

// Type implements [Event].
func (LogSegmentMatched) Type() string { return "logs.segment_matched.v1" }

// Subjects implements [Event].
func (e LogSegmentMatched) Subjects() []string { return []string{e.BatchID} }

// Blobs implements [BlobNamer].
func (e LogSegmentMatched) Blobs() []Blob { return named(Blob{Log, e.Filter}) }
