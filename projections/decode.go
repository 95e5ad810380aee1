package projections

import (
	"context"
	"iter"
	"slices"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/events/merkle"
)

// batchEvents is the size at which a batch stops taking further appends.
const batchEvents = 500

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

// takeReady adds the appends that are waiting, up to the size of a batch. A large object, which is in a blob, fills one.
func takeReady(entries []entry, ready <-chan []entry) []entry {
	large := func(e entry) bool {
		decision, ok := e.decoded.Event.(events.IngestDecided)
		return ok && decision.ObjectBlob != ""
	}
	for last := entries; len(entries) < batchEvents && len(ready) > 0 && !slices.ContainsFunc(last, large); {
		last = <-ready
		entries = append(entries, last...)
	}
	return entries
}
