package poll

import (
	"cmp"
	"context"
	"io"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"

	"github.com/google/uuid"

	"github.com/custody/custody/internal/intel/feed"
	"github.com/custody/custody/internal/platform/jsonscan"
	"github.com/custody/custody/internal/platform/outbound"
)

const (
	manifestFile = "manifest.json"
	// maxMissing ends a fetch from a folder that has its manifest and little else.
	maxMissing = 100
)

// mispPlace keeps a timestamp for each event, since a feed often gains one that is older than its newest.
type mispPlace struct {
	// Manifest is empty while any event that it lists has still to be fetched.
	Manifest validators       `json:"manifest,omitzero"`
	Events   map[string]int64 `json:"events,omitempty"`
}

type mispFeed struct {
	source
	batch *batch
}

func fetchMISP(ctx context.Context, s source, place *mispPlace) (Result, error) {
	b, err := newBatch(s)
	if err != nil {
		return Result{}, err
	}
	more, err := mispFeed{s, b}.read(ctx, place)
	body, err := b.finish(err)
	return Result{Body: body, Format: feed.MISP, More: more}, err
}

// read puts the events whose timestamp grew in the batch.
func (m mispFeed) read(ctx context.Context, place *mispPlace) (more bool, _ error) {
	listed, manifest, err := m.manifest(ctx, place.Manifest)
	if err != nil || listed == nil {
		return false, about(manifestFile, err)
	}
	had := map[string]int64{}
	maps.Copy(had, place.Events)
	maps.DeleteFunc(had, func(id string, _ int64) bool { _, still := listed[id]; return !still })

	var missing []error
	var moved bool
	for _, id := range due(listed, had) {
		event, err := m.event(ctx, id)
		if status := outbound.Status(err); status == http.StatusNotFound || status == http.StatusGone {
			// A file that is missing must not hold up the others. It fails the poll that finds nothing else.
			missing, more = append(missing, err), true
			if len(missing) == maxMissing {
				break
			}
			continue
		}
		if err != nil {
			return false, err
		}
		if !m.batch.keep(event.entries) {
			more = true
			break
		}
		// A cache may serve a file that is older than the manifest, and then the next poll asks again.
		timestamp := min(listed[id], cmp.Or(event.timestamp, listed[id]))
		was, known := had[id]
		moved, had[id] = moved || !known || timestamp > was, max(was, timestamp)
	}
	if !moved && missing != nil {
		return false, missing[0]
	}
	*place = mispPlace{Events: had}
	if len(due(listed, had)) == 0 {
		place.Manifest = manifest
	}
	return more && moved, nil
}

// due lists the events to fetch: the unknown before the changed, and the newest of each first.
func due(listed, had map[string]int64) []string {
	var unknown, changed []string
	for id, timestamp := range listed {
		if was, known := had[id]; !known {
			unknown = append(unknown, id)
		} else if timestamp > was {
			changed = append(changed, id)
		}
	}
	newest := func(a, b string) int { return cmp.Or(cmp.Compare(listed[b], listed[a]), cmp.Compare(a, b)) }
	slices.SortFunc(unknown, newest)
	slices.SortFunc(changed, newest)
	return append(unknown, changed...)
}

// file takes the source's URL for that of the folder, or of the manifest in it.
func (m mispFeed) file(name string) *url.URL {
	if path.Base(m.address.Path) == manifestFile {
		return m.address.JoinPath("..", name)
	}
	return m.address.JoinPath(name)
}

// manifest returns the timestamp of each event, or nil if the manifest has not changed.
func (m mispFeed) manifest(ctx context.Context, since validators) (map[string]int64, validators, error) {
	answer, err := m.get(ctx, m.file(manifestFile), since.header())
	if err != nil {
		return nil, since, err
	}
	defer answer.Body.Close()
	if answer.StatusCode == http.StatusNotModified {
		return nil, since, nil
	}
	listed := map[string]int64{}
	err = m.scan(answer.Body, "the manifest of a MISP feed", io.Discard, func(s *jsonscan.Scanner) error {
		if first, _ := s.Peek(); first == '[' {
			return s.Array(func() error { return errShape }) // PHP writes an empty object as []
		}
		return members(s, func(id string) error {
			// The id becomes part of a URL that is sent the credential.
			if len(id) != len(uuid.Nil.String()) || uuid.Validate(id) != nil {
				return errShape
			}
			if len(listed) >= m.Limits.Objects {
				return m.Limits.TooManyObjects()
			}
			var event mispEvent
			err := event.read(s)
			listed[id] = event.timestamp
			return err
		})
	})
	return listed, validatorsOf(answer.Header), err
}

// event writes an event's file to the batch.
func (m mispFeed) event(ctx context.Context, id string) (mispEvent, error) {
	name, event := id+".json", mispEvent{entries: 1}
	answer, err := m.get(ctx, m.file(name), nil)
	if err != nil {
		return event, about(name, err)
	}
	defer answer.Body.Close()
	if err := m.batch.item(); err != nil {
		return event, err
	}
	return event, about(name, m.scan(answer.Body, "a MISP event", m.batch, func(s *jsonscan.Scanner) error {
		if err := event.read(s); err != nil || event.hasUUID {
			return err
		}
		return errShape
	}))
}

// mispEvent is what a fetch must know of an event, or of its entry in the manifest.
type mispEvent struct {
	hasUUID   bool
	timestamp int64
	entries   int
}

func (e *mispEvent) read(s *jsonscan.Scanner) error {
	return members(s, func(name string) error {
		switch name {
		case "Event":
			return e.read(s)
		case "uuid":
			e.hasUUID = true
		case "timestamp":
			text, err := scalar(s)
			seconds, _ := strconv.ParseFloat(text, 64) // without one, an event is fetched once
			e.timestamp = int64(seconds)
			return err
		case "Attribute", "Object", "Tag":
			return e.count(s)
		}
		return s.Skip()
	})
}

// count adds a list's items, and the attributes within them. What else is wrong with it is for the ingest to say.
func (e *mispEvent) count(s *jsonscan.Scanner) error {
	switch first, _ := s.Peek(); first {
	case '[':
		return s.Array(func() error {
			e.entries++
			return e.count(s)
		})
	case '{':
		return s.Object(func(name string) error {
			if name == "Attribute" {
				return e.count(s)
			}
			return s.Skip()
		})
	}
	return s.Skip()
}
