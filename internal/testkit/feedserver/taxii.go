package feedserver

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

const taxiiType = "application/taxii+json;version=2.1"

// Quirks are the ways in which TAXII servers differ. The zero value keeps to the standard.
type Quirks struct {
	// PageSize is that of a page without a limit (default 10), and LargestPage the most that a limit gives (default 1,000).
	PageSize, LargestPage int
	// NoNext leaves next out. Otherwise it is an offset, so a client that also moves added_after skips objects.
	NoNext bool
	// Inclusive also sends the objects that were added at added_after.
	Inclusive bool
	// DateHeader words X-TAXII-Date-Added-Last, which is left out if that gives nothing.
	DateHeader func(time.Time) string
	NoManifest bool
}

// JavaScriptDate is a [Quirks.DateHeader].
func JavaScriptDate(t time.Time) string {
	return t.In(time.FixedZone("", 3600)).Format("Mon Jan 02 2006 15:04:05 GMT-0700") + " (Central European Standard Time)"
}

type collection struct {
	Quirks
	objects []added
}

type added struct {
	at     time.Time
	object json.RawMessage
}

// SetQuirks changes how the collection is served.
func (s *Server) SetQuirks(q Quirks) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.collection.Quirks = q
}

// AddObjects adds objects to the collection under one date, which must not be before the last.
func (s *Server) AddObjects(at time.Time, objects ...[]byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, object := range objects {
		s.collection.objects = append(s.collection.objects, added{at.UTC(), object})
	}
}

func (c *collection) serve(w http.ResponseWriter, r *http.Request) {
	query, isManifest := r.URL.Query(), strings.HasSuffix(r.URL.Path, "/manifest/")
	after, badDate := time.Parse(time.RFC3339Nano, cmp.Or(query.Get("added_after"), "1970-01-01T00:00:00Z"))
	offset, badNext := strconv.Atoi(cmp.Or(query.Get("next"), "0"))
	limit, badLimit := strconv.Atoi(cmp.Or(query.Get("limit"), strconv.Itoa(cmp.Or(c.PageSize, 10))))
	switch {
	case r.Header.Get("Accept") != taxiiType:
		w.WriteHeader(http.StatusNotAcceptable)
		return
	case cmp.Or(badDate, badNext, badLimit) != nil:
		w.WriteHeader(http.StatusBadRequest)
		return
	case isManifest && c.NoManifest:
		w.WriteHeader(http.StatusNotFound)
		return
	}
	rest := slices.DeleteFunc(slices.Clone(c.objects), func(a added) bool {
		return a.at.Before(after) || a.at.Equal(after) && !c.Inclusive
	})
	rest = rest[min(offset, len(rest)):]
	page := rest[:min(len(rest), limit, cmp.Or(c.LargestPage, 1000))]

	envelope := map[string]any{}
	if len(page) > 0 {
		envelope["objects"], envelope["more"] = listOf(page, isManifest), len(page) < len(rest)
		c.date(w.Header(), page[len(page)-1].at)
	}
	if len(page) < len(rest) && !c.NoNext {
		envelope["next"] = strconv.Itoa(offset + len(page))
	}
	w.Header().Set("Content-Type", taxiiType)
	_ = json.NewEncoder(w).Encode(envelope) // an object that is no JSON leaves the answer empty
}

func (c *collection) date(header http.Header, last time.Time) {
	text := last.Format(time.RFC3339Nano)
	if c.DateHeader != nil {
		text = c.DateHeader(last)
	}
	if text != "" {
		header.Set("X-TAXII-Date-Added-Last", text)
	}
}

func listOf(page []added, asManifest bool) (list []any) {
	for _, a := range page {
		var named struct{ ID, Modified string }
		if asManifest && json.Unmarshal(a.object, &named) == nil {
			version := cmp.Or(named.Modified, a.at.Format(time.RFC3339Nano))
			list = append(list, map[string]any{"id": named.ID, "version": version, "date_added": a.at})
		} else {
			list = append(list, a.object)
		}
	}
	return list
}
