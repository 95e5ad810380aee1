package client

import (
	"context"
	"io"
	"net/http"
	"net/url"
)

// LogBatch is what has become of a file of logs.
type LogBatch struct {
	BatchID string `json:"batch_id"`
	JobID   string `json:"job_id"`
	// Status is running, completed, failed or cancelled.
	Status string `json:"status"`
	Error  string `json:"error,omitempty"`
	// Repeat is set when these bytes had come before.
	Repeat           bool         `json:"repeat"`
	Records          int64        `json:"records"`
	Skipped          int64        `json:"skipped"`
	WithoutLogsource int64        `json:"without_logsource"`
	IndicatorMatches int64        `json:"indicator_matches"`
	RuleMatches      int64        `json:"rule_matches"`
	Alerts           int          `json:"alerts"`
	Problems         []LogProblem `json:"problems"`
}

// LogProblem names a record that was skipped.
type LogProblem struct {
	Line   int64  `json:"line"`
	Reason string `json:"reason"`
}

// SendLogs streams a body to the server, and returns as soon as it is safe there. The query is that of POST /logs.
func (c Client) SendLogs(ctx context.Context, body io.Reader, query url.Values) (accepted LogBatch, err error) {
	err = c.uploading().With("Prefer", "respond-async").Call(ctx, http.MethodPost, "/logs?"+query.Encode(), io.NopCloser(body), &accepted)
	return accepted, err
}

// AwaitLogs returns the batch once its matching has ended, in whatever way. Meanwhile progress is told how many records are read.
func (c Client) AwaitLogs(ctx context.Context, accepted LogBatch, progress func(records int64)) (LogBatch, error) {
	batch, err := await(ctx, c, "/logs/"+url.PathEscape(accepted.BatchID), func(b LogBatch) bool {
		progress(b.Records)
		return b.Status != "running"
	})
	batch.Repeat = accepted.Repeat
	return batch, err
}
