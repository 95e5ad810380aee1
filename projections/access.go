package projections

import (
	"context"
	"iter"
	"sync"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/platform/notify"
)

// accessWatch knows where the last change to a user, a token or a key is, as soon as the projector's subscription has heard it.
// That is at most [readAhead] appends before it is applied. Neither position ever goes back, though a Postgres crash can rewind the tables.
type accessWatch struct {
	mu            sync.Mutex
	seen, changed eventlog.Position
	moved         notify.Beacon
}

// watch passes on the records of a subscription. What came before its start is unknown, and so counts as a change.
func (w *accessWatch) watch(start eventlog.Position, records iter.Seq[eventlog.Record]) iter.Seq[eventlog.Record] {
	w.observe(start, true)
	return func(yield func(eventlog.Record) bool) {
		for record := range records {
			w.observe(record.Position, record.Ours() && events.ChangesAccess(record.Type))
			if !yield(record) {
				return
			}
		}
	}
}

func (w *accessWatch) observe(at eventlog.Position, changed bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if at.Compare(w.seen) <= 0 {
		return
	}
	w.seen = at
	if changed {
		w.changed = at
	}
	w.moved.Signal()
}

// AccessChanged waits until the log has been heard up to a position, and returns that of the last event so far that concerns a user, a token or a key.
func (p *Projector) AccessChanged(ctx context.Context, upTo eventlog.Position) (eventlog.Position, error) {
	for w := &p.access; ; {
		w.mu.Lock()
		seen, changed, moved := w.seen, w.changed, w.moved.Next()
		w.mu.Unlock()
		if seen.Compare(upTo) >= 0 {
			return changed, nil
		}
		select {
		case <-moved:
		case <-ctx.Done():
			return changed, p.withCause(ctx.Err())
		}
	}
}
