package eventlog

import (
	"context"
	"fmt"
	"iter"
	"math"

	"github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// firstBackPage is small because most backward reads want only the last few events.
const firstBackPage = 4

// Reader reads and follows the log. It is safe for concurrent use.
//
// A read waits up to five seconds for each page, and then fails with [ErrUnavailable].
// A sequence ends after its first error. A name that [Log.Append] would refuse is
// a stream without events, so callers need not vet the ids that they build names from.
type Reader struct {
	conn *connection
}

// Head returns the position of the last event in the whole log, or zero if there is none.
func (r *Reader) Head(ctx context.Context) (Position, error) {
	p, err := r.conn.allPage(ctx, esdb.ReadAllOptions{Direction: esdb.Backwards, From: esdb.End{}}, 1)
	if err != nil {
		return Position{}, fmt.Errorf("read the head of the log: %w", unavailable(ctx, err))
	}
	if len(p.records) == 0 {
		return Position{}, nil
	}
	return p.records[0].Position, nil
}

// At returns the event at exactly the given position, which may come from another log.
func (r *Reader) At(ctx context.Context, at Position) (Record, bool, error) {
	// EventStoreDB answers a position beyond its end with an error like any other.
	head, err := r.Head(ctx)
	if err != nil || at.IsZero() || at.Compare(head) > 0 {
		return Record{}, false, err
	}
	p, err := r.conn.allPage(ctx, esdb.ReadAllOptions{From: at.wire()}, 1)
	switch {
	case badPosition(err), status.Code(err) == codes.InvalidArgument:
		return Record{}, false, nil
	case err != nil:
		return Record{}, false, fmt.Errorf("read the log: %w", unavailable(ctx, err))
	case len(p.records) == 0 || p.records[0].Position != at:
		return Record{}, false, nil
	}
	return p.records[0], true, nil
}

// Read yields up to limit events of a stream, oldest first, starting at revision from.
// With a limit of zero or less it reads to the end.
func (r *Reader) Read(ctx context.Context, stream string, from int64, limit int) iter.Seq2[Record, error] {
	if limit <= 0 {
		limit = math.MaxInt
	}
	return func(yield func(Record, error) bool) {
		if !validStream(stream) {
			return
		}
		for next, left := from, limit; left > 0; {
			p, err := r.conn.streamPage(ctx, stream, esdb.ReadStreamOptions{From: wireRevision(next)}, min(left, pageEvents))
			if err != nil {
				yield(Record{}, fmt.Errorf("read %s: %w", stream, unavailable(ctx, err)))
				return
			}
			for _, record := range p.records {
				if !yield(record, nil) {
					return
				}
				next, left = record.Revision+1, left-1
			}
			if p.last {
				return
			}
		}
	}
}

// ReadBack yields the events of a stream, newest first. It fetches them in pages
// that grow, so stopping early is cheap however long the stream is.
func (r *Reader) ReadBack(ctx context.Context, stream string) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		if !validStream(stream) {
			return
		}
		options := esdb.ReadStreamOptions{Direction: esdb.Backwards, From: esdb.End{}}
		for count := firstBackPage; ; count = min(4*count, pageEvents) {
			p, err := r.conn.streamPage(ctx, stream, options, count)
			if err != nil {
				yield(Record{}, fmt.Errorf("read %s: %w", stream, unavailable(ctx, err)))
				return
			}
			for _, record := range p.records {
				if !yield(record, nil) || record.Revision == 0 {
					return
				}
			}
			if p.last {
				return
			}
			options.From = wireRevision(p.records[len(p.records)-1].Revision - 1)
		}
	}
}

// ReadAll yields the whole log in order, from after the given position up to
// the head at the time that iteration starts.
func (r *Reader) ReadAll(ctx context.Context, after Position) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		head, err := r.Head(ctx)
		if err != nil {
			yield(Record{}, err)
			return
		}
		for seen := after; seen.Compare(head) < 0; {
			p, err := r.conn.allPage(ctx, esdb.ReadAllOptions{From: seen.wire()}, pageEvents)
			if err != nil {
				yield(Record{}, fmt.Errorf("read the log: %w", unavailable(ctx, err)))
				return
			}
			for _, record := range p.records {
				if record.Position.Compare(seen) <= 0 {
					continue // A read includes the position that it starts at.
				}
				if record.Position.Compare(head) > 0 || !yield(record, nil) {
					return
				}
				seen = record.Position
			}
			if p.last {
				return
			}
		}
	}
}
