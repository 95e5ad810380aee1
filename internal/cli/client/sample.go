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

// SampleOptions say how a sample is opened and where its results go. Each may be empty.
type SampleOptions struct{ Investigation, Password, TLP string }

// Submit streams a sample to the server. A rejection is a decision, not an error.
func (c Client) Submit(ctx context.Context, name string, sample io.Reader, o SampleOptions) (s Submission, err error) {
	var frame bytes.Buffer // writes to it cannot fail
	form := multipart.NewWriter(&frame)
	_ = form.WriteField("name", name) // a field carries any name, which a header would not
	for field, text := range map[string]string{"investigation_id": o.Investigation, "password": o.Password, "tlp": o.TLP} {
		if text != "" {
			_ = form.WriteField(field, text)
		}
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
	// RawVerdict is null until all that the sample holds has ended. The first release's server sends none.
	RawVerdict jsontext.Value `json:"verdict,omitzero"`
	// Rest holds the record's other members.
	Rest jsontext.Value `json:",embed"` //nolint:staticcheck // it does not know this option
}

// Verdict is the worst of what was found in a sample and in all that it holds.
type Verdict struct {
	Level   string `json:"level"`
	Reasons []struct {
		Code    string `json:"code"`
		Message string `json:"message"`
		// Value is what a live indicator covers.
		Value string `json:"value"`
	} `json:"reasons"`
}

// Verdict returns the verdict, if there is one.
func (a Analysis) Verdict() (v Verdict, found bool) {
	err := json.Unmarshal(a.RawVerdict, &v)
	return v, err == nil && v.Level != ""
}

// AwaitAnalysis returns the record once the analysis has its verdict, or is held.
func (c Client) AwaitAnalysis(ctx context.Context, id string) (Analysis, error) {
	return await(ctx, c, "/analyses/"+url.PathEscape(id), func(a Analysis) bool {
		return a.Status == "quarantined" || a.Status != "queued" && a.Status != "running" && a.RawVerdict.Kind() != 'n'
	})
}
