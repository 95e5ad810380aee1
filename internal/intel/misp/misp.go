// Package misp reads MISP's JSON, in each shape that it exports, as STIX objects.
//
// Ids come from MISP's own UUIDs, so a feed and an export of one event give the same objects.
// One event is in memory at a time, less its attachments, which are never opened.
package misp

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/stix/author"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/jsonscan"
)

// Sender is who sent a body.
type Sender struct {
	// ID is what an id is derived from where MISP gives no UUID.
	ID string
	// TLP is the level of what has no tag that names one.
	TLP stix.TLP
}

// Item is an object, or else the reason why an attribute gives none.
type Item struct {
	Object    author.Object
	Rejection *stix.Rejection
	// Part is the UUID of the event that lists it, if it came with a whole one, and PartModified that event's timestamp.
	Part         string
	PartModified time.Time
}

var errStopped = errors.New("the caller has stopped iterating")

// Items yields what a text gives. An error is the last thing yielded.
func Items(text io.Reader, from Sender, l stix.Limits) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		err := stix.Scan(text, l, func(s *jsonscan.Scanner) error {
			r := reader{Scanner: s, limits: l, found: func(e record) error {
				for item := range translate(e, from) {
					if !yield(item, nil) {
						return errStopped
					}
				}
				return nil
			}}
			return r.export()
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(Item{}, err)
		}
	}
}

// Recognises reports whether a text begins as MISP's JSON does, and as no STIX does.
func Recognises(head []byte) bool {
	var names []string
	var id string
	s := jsonscan.NewScanner(bytes.NewReader(head), jsonscan.MaxDepth)
	first := func() error {
		_ = s.Object(func(name string) error { // the head may end anywhere
			names = append(names, name)
			v, _, err := s.Capture(256)
			if name == "id" {
				id, _ = v.Text()
			}
			return err
		})
		return errStopped
	}
	switch opening, _ := s.Peek(); opening {
	case '[':
		_ = s.Array(first)
	case '{':
		_ = first()
	}
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(wanted, name) })
	}
	if has("objects", "spec_version") || strings.Contains(id, "--") {
		return false
	}
	return has("to_ids") || (!has("type") && has("Event", "response", "Attribute", "Object", "threat_level_id"))
}

func notMISP(at jsonscan.Position) error {
	return fault.Invalid("the value at %v is not a MISP event or attribute. Send an export or an event's file; "+
		"a feed's manifest.json is read by a source of kind misp", at)
}
