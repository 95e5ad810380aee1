// Package poll fetches what a source has that is new: a file, the events of a MISP feed, or the objects of a
// TAXII collection.
//
// It keeps nothing. A fetch is given the place where the last one ended, and returns one body to ingest and the
// next place. A caller that stores the place only once the body is ingested loses nothing, whenever it crashes.
// Places are stored, so their fields may be added to and never changed.
package poll

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/internal/intel/feed"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/outbound"
)

// TAXII is the one kind of source that is not named after its format.
const TAXII = "taxii"

// Fetcher fetches bodies that are within the limits of an ingest.
type Fetcher struct {
	Client *outbound.Client
	Limits stix.Limits
}

// Request asks for what a source has after a place.
type Request struct {
	Tenant string
	// Kind is [TAXII], [feed.MISP], or the format of a file: [feed.STIX], [feed.CSV] or [feed.List].
	Kind       string
	URL        string
	Credential outbound.Credential
	// Place is that of an earlier result for the same kind and URL. It is empty at the beginning.
	Place jsontext.Value
	// Force fetches a file even if it has not changed, and takes a TAXII collection past a date that it is stuck at.
	Force bool
	// Sample takes only the first few pages or events, for a preview.
	Sample bool
}

// Result is what one fetch found.
type Result struct {
	// Body is nil if there is nothing new. Otherwise the caller closes it.
	// A file is read from its server as it is read from here, so reading can fail as [Fetcher.Fetch] does.
	Body io.ReadCloser
	// Format is the body's, for [feed.Options].
	Format string
	// Edition says that the body is all that the source has. It is set for a file, even one that has not changed.
	Edition bool
	// Place is nil if it has not moved.
	Place jsontext.Value
	// More says that the next fetch should follow at once.
	More bool
}

// Fetch asks the source's server. What goes wrong there is an [outbound.Failure]; any other error is Custody's own.
func (f Fetcher) Fetch(ctx context.Context, r Request) (Result, error) {
	address, err := url.Parse(r.URL)
	if err != nil {
		return Result{}, outbound.Failf("the source's URL is not valid")
	}
	s := source{Fetcher: f, Request: r, address: address}
	switch r.Kind {
	case TAXII:
		return fetchFrom(ctx, s, fetchTAXII)
	case feed.MISP:
		return fetchFrom(ctx, s, fetchMISP)
	case feed.STIX, feed.CSV, feed.List:
		return fetchFrom(ctx, s, fetchFile)
	}
	return Result{}, fmt.Errorf("a source of the kind %q cannot be fetched", r.Kind)
}

// fetchFrom decodes the place, which fetch then moves, and encodes it again.
func fetchFrom[P any](ctx context.Context, s source, fetch func(context.Context, source, *P) (Result, error)) (Result, error) {
	var place P
	if len(s.Place) > 0 {
		if err := json.Unmarshal(s.Place, &place); err != nil {
			return Result{}, fmt.Errorf("read the place of a %s source: %w", s.Kind, err)
		}
	}
	before := encode(place)
	result, err := fetch(ctx, s, &place)
	if after := encode(place); err == nil && !bytes.Equal(before, after) {
		result.Place = after
	}
	return result, err
}

func encode(place any) jsontext.Value {
	// A place holds only strings and numbers, so this cannot fail.
	text, _ := json.Marshal(place, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return text
}

// source is one fetch's view of its server.
type source struct {
	Fetcher
	Request
	address *url.URL
}

func (s source) get(ctx context.Context, address *url.URL, header http.Header) (*http.Response, error) {
	answer, err := s.Client.Get(ctx, outbound.Request{
		Tenant: s.Tenant, URL: address, Header: header, Credential: s.Credential, Limit: s.Limits.BodyBytes,
	})
	conditional := header.Get("If-None-Match") != "" || header.Get("If-Modified-Since") != ""
	if err == nil && answer.StatusCode == http.StatusNotModified && !conditional {
		answer.Body.Close()
		return nil, outbound.Failf("the server answered 304 Not Modified, though it was asked for everything")
	}
	return answer, err
}
