package demo

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/custody/custody/internal/cli/client"
	"github.com/custody/custody/internal/platform/sleep"
)

const pollEvery = 25 * time.Millisecond

// object is a JSON object, to send or as it was read.
type object map[string]any

func (o object) text(field string) string {
	text, _ := o[field].(string)
	return text
}

func (o object) id() string { return o.text("id") }

func (s *story) require(holds bool, format string, args ...any) {
	if s.err == nil && !holds {
		s.err = fmt.Errorf(format, args...)
	}
}

func (s *story) call(ctx context.Context, by client.Client, method, path string, body, into any) {
	if s.err == nil {
		err := by.Call(ctx, method, path, body, into)
		s.require(err == nil, "%s %s: %w", method, path, err)
	}
}

func (s *story) post(ctx context.Context, by client.Client, path string, body object) (answer object) {
	s.call(ctx, by, http.MethodPost, path, body, &answer)
	return answer
}

func (s *story) patch(ctx context.Context, by client.Client, path string, body object) {
	s.call(ctx, by, http.MethodPatch, path, body, nil)
}

// job starts a job, and returns its result.
func (s *story) job(ctx context.Context, by client.Client, path string, body object) (result object) {
	id := s.post(ctx, by, path, body).text("job_id")
	if s.err == nil {
		s.err = by.AwaitJob(ctx, id, &result)
	}
	return result
}

// ingest sends objects, files them if given an investigation, and requires that exactly so many draw a warning.
func (s *story) ingest(ctx context.Context, by client.Client, investigation string, objects []object, warnings int) {
	path := "/ingest"
	if investigation != "" {
		path += "?investigation_id=" + investigation
	}
	var receipt client.Receipt
	s.call(ctx, by, http.MethodPost, path, objects, &receipt)
	var drawn []client.Warning
	for _, entry := range receipt.Objects {
		drawn = append(drawn, entry.Warnings...)
	}
	s.require(receipt.Status == "completed", "the ingest is %s: %s", receipt.Status, receipt.Error)
	s.require(len(drawn) == warnings, "the ingest should draw %d warnings, and drew %v", warnings, drawn)
}

// await waits for what the server does in the background.
func (s *story) await(ctx context.Context, what string, happened func() bool) {
	for s.err == nil && !happened() {
		if err := sleep.For(ctx, pollEvery); err != nil {
			s.err = fmt.Errorf("wait for %s: %w", what, err)
		}
	}
}
