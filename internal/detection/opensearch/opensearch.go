// Package opensearch sweeps a cluster of OpenSearch or Elasticsearch for values.
//
// A query on an index can find nothing, silently, for what a record plainly holds: it depends on how each field is
// mapped. So the cluster only chooses records, and they are matched here, as those of a batch are. If the span
// of time holds few, all are read. Otherwise the indexes narrow them down, and a field that cannot be searched
// makes the answer an error, beside what was found.
package opensearch

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/platform/outbound"
)

// maxAnswer bounds a page of records. Mappings are read an index at a time, and may be larger.
const maxAnswer = 128 * input.MiB

// Cluster is some indexes of one cluster, as a tenant may reach them.
type Cluster struct {
	Client     *outbound.Client
	Tenant     string
	URL        *url.URL
	Credential outbound.Credential
	// Index is names or patterns, with commas between them.
	Index, TimeField string
}

// object is a part of a request.
type object = map[string]any

// lenient takes whatever a cluster has stored.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

func (c Cluster) request(query string, path ...string) outbound.Request {
	at := c.URL.JoinPath(path...)
	at.RawQuery = query
	return outbound.Request{
		Tenant: c.Tenant, URL: at, Credential: c.Credential, Limit: maxAnswer,
		Header: http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}},
	}
}

// page is the answer to a search.
type page struct {
	ScrollID string `json:"_scroll_id"`
	TimedOut bool   `json:"timed_out"`
	Shards   struct {
		Total      int `json:"total"`
		Successful int `json:"successful"`
	} `json:"_shards"`
	Hits struct {
		Total struct {
			Value int `json:"value"`
		} `json:"total"`
		Hits []hit `json:"hits"`
	} `json:"hits"`
	Aggregations map[string]struct {
		Value *float64 `json:"value"`
	} `json:"aggregations"`
}

type hit struct {
	Index  string         `json:"_index"`
	ID     string         `json:"_id"`
	Source jsontext.Value `json:"_source"`
}

// partial says why a page is not of all that was asked for, though its status was 200.
func (p page) partial() error {
	switch {
	case p.Shards.Total == 0:
		return outbound.Failf("the cluster searched no shard")
	case p.Shards.Successful < p.Shards.Total:
		return outbound.Failf("only %d of %d shards answered", p.Shards.Successful, p.Shards.Total)
	case p.TimedOut:
		return outbound.Failf("the cluster ran out of time, and gave a part of the answer")
	}
	return nil
}

func (c Cluster) post(ctx context.Context, r outbound.Request, body object) (p page, _ error) {
	content, err := json.Marshal(body, lenient)
	if err != nil {
		return p, err
	}
	answer, err := c.Client.Post(ctx, r, content)
	if err != nil {
		return p, err
	}
	defer answer.Body.Close()
	err = json.UnmarshalRead(answer.Body, &p, lenient)
	return p, unreadable(ctx, err)
}

// unreadable words an error of decoding, whose own text would quote the server.
func unreadable(ctx context.Context, err error) error {
	if failure, ok := errors.AsType[*outbound.Failure](err); ok {
		return failure
	}
	if err == nil {
		return nil
	}
	return cmp.Or(context.Cause(ctx), outbound.Failf("the answer is not that of OpenSearch or Elasticsearch"))
}

// release ends a scroll. If that fails, the cluster ends it by itself within minutes.
func (c Cluster) release(ctx context.Context, scrollID string) {
	content, err := json.Marshal(object{"scroll_id": scrollID}, lenient)
	if err != nil || scrollID == "" {
		return
	}
	if answer, err := c.Client.Delete(ctx, c.request("", "_search", "scroll"), content); err == nil {
		_, _ = io.Copy(io.Discard, answer.Body) // so that the connection is used again
		answer.Body.Close()
	}
}
