package client

import (
	"bytes"
	"context"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Submission is the server's decision on a sample.
type Submission struct {
	// Decision is queued, prioritized, duplicate or rejected.
	Decision        string  `json:"decision"`
	AnalysisID      string  `json:"analysis_id"`
	RejectionReason *string `json:"rejection_reason"`
	// Rest holds the answer's other members.
	Rest jsontext.Value `json:",embed"` //nolint:staticcheck // it does not know this option
}

// Rejected reports whether the sample failed validation.
func (s Submission) Rejected() bool { return s.Decision == "rejected" }

// Submit streams a sample to the server. The investigation may be empty. A rejection is a decision, not an error.
func (c Client) Submit(ctx context.Context, name string, sample io.Reader, investigation string) (s Submission, err error) {
	var frame bytes.Buffer // writes to it cannot fail
	form := multipart.NewWriter(&frame)
	_ = form.WriteField("name", name) // a field carries any name, which a header would not
	if investigation != "" {
		_ = form.WriteField("investigation_id", investigation)
	}
	_, _ = form.CreateFormFile("file", "sample")
	head := frame.Len()
	_ = form.Close()
	body := io.MultiReader(bytes.NewReader(frame.Next(head)), sample, &frame)

	err = c.uploading().With("Content-Type", form.FormDataContentType()).Call(ctx, http.MethodPost, "/submit", body, &s)
	if refusal, ok := errors.AsType[*Refusal](err); ok && json.Unmarshal(refusal.body, &s) == nil && s.Rejected() {
		return s, nil
	}
	return s, err
}

// Analysis is the record of a sample's analysis.
type Analysis struct {
	// Status is queued, running, completed, failed or quarantined.
	Status string `json:"status"`
	// Rest holds the record's other members.
	Rest jsontext.Value `json:",embed"` //nolint:staticcheck // it does not know this option
}

// AwaitAnalysis returns the record once the analysis has ended, or is held.
func (c Client) AwaitAnalysis(ctx context.Context, id string) (Analysis, error) {
	return await(ctx, c, "/analyses/"+url.PathEscape(id), func(a Analysis) bool { return a.Status != "queued" && a.Status != "running" })
}
