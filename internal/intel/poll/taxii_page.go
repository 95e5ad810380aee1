package poll

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/platform/jsonscan"
	"github.com/custody/custody/internal/platform/outbound"
)

// largestObject is held in memory even if the ingest's limit is lower, so that the ingest rejects that object alone.
const largestObject = 64 * input.MiB

// query is what a request adds to the parameters in the source's own URL.
type query struct {
	AddedAfter string `json:"added_after,omitempty"`
	Next       string `json:"next,omitempty"`
	Limit      int    `json:"limit,omitzero"`
}

// page is an envelope, less its objects.
type page struct {
	// Of its objects, fresh are new to this fetch, and written went to the batch.
	objects, fresh, written int
	more                    bool
	next                    string
	// last is zero if the server gave no date that can be read.
	last     date
	servedAt time.Time
}

// page writes a page's objects to the batch.
func (w *walk) page(ctx context.Context, q query) (page, error) {
	var fresh, written int
	p, err := w.envelope(ctx, "objects/", q, func(object jsonscan.Value) error {
		hash := xxh3.Hash128(object.Raw())
		if _, again := w.seen[hash]; !again {
			fresh++
		} else if q.Next == "" {
			return nil // dates overlap, whereas what a next brings again has been added again
		}
		w.seen[hash], w.seen[versionKey(object.Get("id"), versionOf(object))] = struct{}{}, struct{}{}
		if written++; written > w.Limits.Objects {
			return w.Limits.TooManyObjects()
		}
		if err := w.batch.item(); err != nil {
			return err
		}
		_, err := w.batch.Write(object.Raw())
		return err
	})
	p.fresh, p.written = fresh, written
	return p, err
}

// lastInManifest stands in for X-TAXII-Date-Added-Last. It returns the date up to which every version has been read.
func (w *walk) lastInManifest(ctx context.Context, q query) (date, error) {
	var last date
	read := true
	q.Next = ""
	_, err := w.envelope(ctx, "manifest/", q, func(record jsonscan.Value) error {
		_, thisVersion := w.seen[versionKey(record.Get("id"), record.Get("version"))]
		_, unversioned := w.seen[versionKey(record.Get("id"), jsonscan.Value{})]
		if read = read && (thisVersion || unversioned); read {
			text, _ := record.Get("date_added").Text()
			last = cmp.Or(parseDate(text), last)
		}
		return nil
	})
	if isRefused(err) || err == nil && last.IsZero() {
		err = outbound.Failf("the TAXII server says that it has more, but gives no next, and no date in X-TAXII-Date-Added-Last or its manifest")
	}
	return last, err
}

func versionOf(object jsonscan.Value) jsonscan.Value {
	if modified := object.Get("modified"); modified.Exists() {
		return modified
	}
	return object.Get("created")
}

// versionKey names a version however its time is spelt.
func versionKey(id, version jsonscan.Value) xxh3.Uint128 {
	name, _ := id.Text()
	text, _ := version.Text()
	at, _ := time.Parse(time.RFC3339Nano, text)
	return xxh3.Hash128Seed([]byte(name), uint64(at.UnixMilli()))
}

// envelope reads one of the collection's resources. The source's URL is the collection's, or that of its objects.
func (w *walk) envelope(ctx context.Context, resource string, q query, each func(jsonscan.Value) error) (page, error) {
	address := w.address.JoinPath(resource)
	if path.Base(w.address.Path) == "objects" {
		address = w.address.JoinPath("..", resource)
	}
	parameters := address.Query()
	for name, value := range map[string]string{"added_after": q.AddedAfter, "next": q.Next} {
		if value != "" {
			parameters.Set(name, value)
		}
	}
	if q.Limit > 0 {
		parameters.Set("limit", strconv.Itoa(q.Limit))
	}
	address.RawQuery = parameters.Encode()

	answer, err := w.get(ctx, address, http.Header{"Accept": {"application/taxii+json;version=2.1"}})
	if outbound.Status(err) == http.StatusNotFound && q == (query{}) {
		err = about("the URL must be that of a TAXII 2.1 collection, ending in /collections/ID/", err)
	}
	if err != nil {
		return page{}, err
	}
	defer answer.Body.Close()
	var p page
	if answer.StatusCode == http.StatusNoContent {
		return p, nil
	}
	limit := max(largestObject, w.Limits.ObjectBytes)
	err = w.scan(answer.Body, "a TAXII envelope", io.Discard, func(s *jsonscan.Scanner) error { return p.read(s, limit, each) })
	if p.objects > 0 {
		p.last = parseDate(answer.Header.Get("X-TAXII-Date-Added-Last"))
	}
	p.servedAt, _ = http.ParseTime(answer.Header.Get("Date"))
	return p, err
}

func (p *page) read(s *jsonscan.Scanner, limit input.Size, each func(jsonscan.Value) error) error {
	var more string
	var known, foreign bool
	err := members(s, func(name string) (err error) {
		switch name {
		case "more":
			more, err = scalar(s)
		case "next":
			p.next, err = scalar(s)
		case "objects":
			err = items(s, func() error {
				object, _, err := s.Capture(int(limit))
				if err != nil {
					return err
				}
				if !object.Exists() {
					return outbound.Failf("the TAXII server sent an object of more than %v", limit)
				}
				p.objects++
				return each(object)
			})
		default:
			foreign = foreign || !strings.HasPrefix(name, "x_")
			return s.Skip()
		}
		known = true
		return err
	})
	// An envelope with nothing in it is {}. Other names alone are those of an error, or of another resource.
	if err == nil && foreign && !known {
		return errShape
	}
	p.more = strings.EqualFold(more, "true") || more == "" && p.next != ""
	return err
}
