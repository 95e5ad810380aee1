package projections

import (
	"context"
	"iter"
	"slices"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/events/merkle"
)

// The numbers of events at which a batch stops taking further appends. Readers wait for a live one, and nobody for a replay's.
const (
	liveBatch   = 500
	replayBatch = 4000
	// batchBytes stops either sooner.
	batchBytes = 4 << 20
)

// entry is one record of the log, decoded if it is ours.
type entry struct {
	record  eventlog.Record
	decoded events.Recorded
	err     error
	leaf    merkle.Hash
}

// wholeAppends decodes records and groups them, so that no batch ends inside an append.
func wholeAppends(records iter.Seq[eventlog.Record]) iter.Seq[[]entry] {
	return func(yield func([]entry) bool) {
		var group []entry
		var leaf []byte
		for record := range records {
			next := entry{record: record}
			if record.Ours() {
				next.decoded, next.err = events.Decode(record.Stored)
				leaf = record.AppendLeaf(leaf[:0])
				next.leaf = tlog.RecordHash(leaf)
			}
			group = append(group, next)
			open := record.Ours() && !next.decoded.Last && !next.decoded.Time.IsZero()
			if !open {
				if !yield(group) {
					return
				}
				group = nil
			}
		}
	}
}

// decodeAhead reads and decodes in the background, so that it overlaps with writing.
// The channel is closed when the records end.
func decodeAhead(ctx context.Context, records iter.Seq[eventlog.Record]) <-chan []entry {
	ready := make(chan []entry, readAhead)
	go func() {
		defer close(ready)
		for group := range wholeAppends(records) {
			select {
			case ready <- group:
			case <-ctx.Done():
				return
			}
		}
	}()
	return ready
}

// takeReady adds the appends that are waiting, up to the size of a batch.
// A large object, which is in a blob, fills one, and so does a step of a retraction.
func takeReady(entries []entry, ready <-chan []entry, limit int) []entry {
	for size := sizeOf(entries); len(entries) < limit && size < batchBytes && len(ready) > 0; {
		next := <-ready
		entries, size = append(entries, next...), size+sizeOf(next)
	}
	return entries
}

// takeComing goes on adding appends as they come, until the time is up, the batch is full, or a reader or a job waits for it.
func takeComing(entries []entry, ready <-chan []entry, awaited <-chan struct{}, due <-chan time.Time) []entry {
	for size, next := sizeOf(entries), entries; len(entries) < liveBatch && size < batchBytes && !slices.ContainsFunc(next, freesJob); {
		select {
		case next = <-ready:
		case <-awaited:
			return takeReady(entries, ready, liveBatch)
		case <-due:
			return entries
		}
		if next == nil {
			break // the subscription has ended
		}
		entries, size = append(entries, next...), size+sizeOf(next)
	}
	return entries
}

func countAppends(entries []entry) (n int) {
	for i := range entries {
		if entries[i].decoded.Last {
			n++
		}
	}
	return n
}

func sizeOf(entries []entry) (size int) {
	for _, e := range entries {
		if decision, ok := e.decoded.Event.(events.IngestDecided); ok && decision.ObjectBlob != "" {
			return batchBytes
		}
		if _, ok := e.decoded.Event.(events.RetractionApplied); ok {
			return batchBytes
		}
		size += len(e.record.Data)
	}
	return size
}
