package projections

import (
	"slices"
	"testing"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
)

// Queries keep a caller until this moves, so nothing may bring back a key that was revoked.
func TestTheLastChangeOfAccessNeverGoesBack(t *testing.T) {
	p := New(nil, nil, nil, nil)
	subscribe := func(start uint64, types ...string) uint64 {
		var records []eventlog.Record
		for i, name := range types {
			records = append(records, eventlog.Record{Stored: events.Stored{Stream: events.KeyStream("k"), Type: name}, Position: eventlog.Position{Commit: start + uint64(i) + 1}})
		}
		_ = slices.Collect(p.access.watch(eventlog.Position{Commit: start}, slices.Values(records)))
		changed, err := p.AccessChanged(t.Context(), eventlog.Position{Commit: start + uint64(len(types))})
		if err != nil {
			t.Fatal(err)
		}
		return changed.Commit
	}
	if got := subscribe(0, "key.created.v1", "note.added.v1", "key.revoked.v1", "note.added.v1"); got != 3 {
		t.Errorf("at first: %d", got)
	}
	if got := subscribe(0, "key.created.v1"); got != 3 {
		t.Errorf("after a rewind: %d", got)
	}
	if got := subscribe(9, "note.added.v1"); got != 9 {
		t.Errorf("after another process has applied what this one never heard: %d", got)
	}
}
