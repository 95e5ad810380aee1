package embedded

import (
	"cmp"
	"slices"
)

// The tail's limits. The count bounds what small events cost beyond their size.
const (
	tailBytes  = 4 << 20
	tailEvents = 8192
)

// tail is the latest unbroken run of events that this process has committed. A subscriber
// to the whole log that keeps up is served from it, and so never reads back what was just written.
type tail struct {
	after  int64 // the position that events[0] directly follows
	events []event
}

func (t *tail) end() int64 {
	if len(t.events) == 0 {
		return t.after
	}
	return t.events[len(t.events)-1].position
}

// add takes the events that directly follow the position after.
func (t *tail) add(after int64, events []event) {
	if after != t.end() {
		*t = tail{after: after}
	}
	t.events = append(t.events, events...)
	// Positions advance by size, so their difference is the bytes held.
	for t.end()-t.after > tailBytes || len(t.events) > tailEvents {
		t.after = t.events[0].position
		t.events[0] = event{} // Frees the payloads, which the array would otherwise keep.
		t.events = t.events[1:]
	}
}

// since returns a page of the events after past, and false if the tail does not reach there.
func (t *tail) since(past int64) ([]event, bool) {
	if past < t.after || past > t.end() {
		return nil, false
	}
	first, _ := slices.BinarySearchFunc(t.events, past+1, func(e event, position int64) int {
		return cmp.Compare(e.position, position)
	})
	return slices.Clone(t.events[first:min(first+pageEvents, len(t.events))]), true
}
