package eventlog

import (
	"cmp"
	"strings"

	"github.com/EventStore/EventStore-Client-Go/v4/esdb"

	"github.com/custody/custody/events"
)

// streamPrefix sets our streams apart in a store that is shared.
const streamPrefix = "custody."

// Position is a place in the log as a whole. Positions are sparse and belong to one
// store: compare them, never compute with them. The zero value is before the first event.
type Position struct {
	Commit, Prepare uint64
}

// Compare returns -1, 0 or +1 as p is before, at or after q.
func (p Position) Compare(q Position) int {
	return cmp.Or(cmp.Compare(p.Commit, q.Commit), cmp.Compare(p.Prepare, q.Prepare))
}

// IsZero reports whether p is before the first event.
func (p Position) IsZero() bool {
	return p == Position{}
}

func (p Position) wire() esdb.AllPosition {
	if p.IsZero() {
		return esdb.Start{}
	}
	return esdb.Position(p)
}

// Record is a stored event and its place in the log.
type Record struct {
	events.Stored
	Position Position
}

// Ours reports whether the event is Custody's. The whole log also yields the store's
// own events and those of other applications, so that a checkpoint can move past them.
func (r Record) Ours() bool {
	return strings.HasPrefix(r.Stream, streamPrefix)
}

func recordOf(resolved *esdb.ResolvedEvent) Record {
	e := resolved.OriginalEvent()
	return Record{
		Stored: events.Stored{
			Stream:   e.StreamID,
			Revision: int64(e.EventNumber), // The store counts in signed integers.
			ID:       e.EventID,
			Type:     e.EventType,
			Metadata: e.UserMetadata,
			Data:     e.Data,
		},
		Position: Position(e.Position),
	}
}

// wireRevision maps every negative revision to the start of the stream.
func wireRevision(revision int64) esdb.StreamPosition {
	if revision < 0 {
		return esdb.Start{}
	}
	return esdb.Revision(uint64(revision))
}
