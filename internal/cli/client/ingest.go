package client

import (
	"context"
	"io"
	"net/http"
	"net/url"

	"github.com/go-json-experiment/json/jsontext"
)

// Accepted names an ingest whose body the server has made safe.
type Accepted struct {
	IngestID string `json:"ingest_id"`
	JobID    string `json:"job_id"`
	// Repeat is set when these bytes had come before.
	Repeat bool `json:"repeat"`
}

// Receipt is what has become of an ingest.
type Receipt struct {
	Accepted
	// Status is running, completed, failed or cancelled.
	Status string `json:"status"`
	Error  string `json:"error,omitempty"`
	Decisions
}

// Decisions are what became of a body's entries, or in a preview what would.
type Decisions struct {
	Received  int `json:"received"`
	Filed     int `json:"filed"`
	Unfiled   int `json:"unfiled"`
	Rejected  int `json:"rejected"`
	Unchanged int `json:"unchanged"`
	// Changes is set for a body that was compared with the edition before.
	Changes *Changes `json:"changes,omitzero"`
	// Objects are the first 1,000 entries, or 100 in a preview.
	Objects []Entry `json:"objects"`
}

// Changes counts the objects of an edition against those of the one before.
type Changes struct {
	Added     int `json:"added"`
	Changed   int `json:"changed"`
	Unchanged int `json:"unchanged"`
	Withdrawn int `json:"withdrawn"`
}

// Entry is the decision on one object.
type Entry struct {
	Index           int     `json:"index"`
	ID              *string `json:"id"`
	Outcome         string  `json:"outcome"`
	InvestigationID *string `json:"investigation_id"`
	LinkType        *string `json:"link_type"`
	// Warnings hold the cause, for an entry that was rejected.
	Warnings  []Warning `json:"warnings"`
	Unchanged bool      `json:"unchanged,omitzero"`
	// Object is given in a preview.
	Object jsontext.Value `json:"object,omitzero"`
}

// Warning is what a rule had to say of an object.
type Warning struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Ingest streams a body to the server, and returns as soon as it is safe there. The query is that of POST /ingest.
func (c Client) Ingest(ctx context.Context, body io.Reader, query url.Values) (accepted Accepted, err error) {
	err = c.uploading().With("Prefer", "respond-async").Call(ctx, http.MethodPost, "/ingest?"+query.Encode(), io.NopCloser(body), &accepted)
	return accepted, err
}

// PreviewIngest says what [Client.Ingest] would do. The server stores nothing.
func (c Client) PreviewIngest(ctx context.Context, body io.Reader, query url.Values) (preview Decisions, err error) {
	err = c.uploading().Call(ctx, http.MethodPost, "/ingest?preview=true&"+query.Encode(), io.NopCloser(body), &preview)
	return preview, err
}

// uploading lets the server refuse a request before its body is sent.
// Otherwise the refusal of a large one would be lost in a broken connection.
func (c Client) uploading() Client { return c.With("Expect", "100-continue") }

// AwaitIngest returns the receipt once the ingest has ended, in whatever way.
// Meanwhile progress, unless it is nil, is told how many objects are decided.
func (c Client) AwaitIngest(ctx context.Context, accepted Accepted, progress func(decided int)) (Receipt, error) {
	path := "/ingest/" + url.PathEscape(accepted.IngestID)
	receipt, err := await(ctx, c, path+"?limit=1", func(r Receipt) bool {
		if progress != nil {
			progress(r.Received)
		}
		return r.Status != "running"
	})
	if err == nil && receipt.Received > len(receipt.Objects) {
		err = c.Call(ctx, http.MethodGet, path, nil, &receipt)
	}
	receipt.Repeat = accepted.Repeat
	return receipt, err
}

// Entries returns the first 1,000 entries of an ingest that pass a query, such as outcome=rejected.
func (c Client) Entries(ctx context.Context, ingestID, query string) ([]Entry, error) {
	var receipt Receipt
	err := c.Call(ctx, http.MethodGet, "/ingest/"+url.PathEscape(ingestID)+"?"+query, nil, &receipt)
	return receipt.Objects, err
}
