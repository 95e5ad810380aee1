package sweep

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/custody/custody/internal/detection/kept"
	"github.com/custody/custody/internal/detection/logs"
	"github.com/custody/custody/internal/detection/watch"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/storage/blob"
)

// valuesAtOnce bounds the memory of a search. Each such part of its values reads the filters again.
const valuesAtOnce = 100_000

// partsOf reads values in their canonical form, one a line, and yields them in parts.
func partsOf(lines string) iter.Seq[[]value.Value] {
	return func(yield func([]value.Value) bool) {
		var part []value.Value
		for line := range strings.Lines(lines) {
			if v := value.Parse(line); v.Kind != "" {
				part = append(part, v)
			}
			if len(part) == valuesAtOnce {
				if !yield(part) {
					return
				}
				part = nil
			}
		}
		if len(part) > 0 {
			yield(part)
		}
	}
}

// segmentReader reads one tenant's segments for one job, into memory that it keeps.
type segmentReader struct {
	*Sweeps
	tenant  string
	text    []byte
	records logs.Reader
}

// unreadable reports whether a blob is missing or damaged, so that trying again would not help.
func unreadable(err error) bool {
	return errors.Is(err, blob.ErrNotFound) || errors.Is(err, blob.ErrCorrupt)
}

// damaged tells a user of an unreadable segment.
func damaged(segment kept.Segment) string {
	return "a part of the batch " + segment.BatchID + " is missing or damaged"
}

// inFilter returns the values that a segment may hold. Without a filter that can be read, it may hold any.
func (r *segmentReader) inFilter(
	ctx context.Context, segment kept.Segment, list *watch.List,
) (possible []value.Value, filtered bool, _ error) {
	if segment.Filter == "" {
		return nil, false, nil
	}
	filter, err := r.Blobs.Get(ctx, segment.Filter)
	if unreadable(err) {
		return nil, false, nil
	} else if err != nil {
		return nil, false, err
	}
	possible, err = list.InFilter(filter)
	return possible, true, err
}

// read returns a segment's text, which holds until the next call. It is empty if its batch has been erased since it was listed.
func (r *segmentReader) read(ctx context.Context, segment kept.Segment) ([]byte, error) {
	r.text = slices.Grow(r.text[:0], int(segment.Bytes))[:segment.Bytes]
	err := r.Blobs.Fill(ctx, segment.Blob, r.text)
	if errors.Is(err, blob.ErrNotFound) {
		if erased, err := r.Tables.LogBatchIsErased(ctx, r.tenant, segment.BatchID); erased || err != nil {
			return nil, err
		}
	}
	if err != nil {
		return nil, fmt.Errorf("read segment %d of the batch %s: %w", segment.Number, segment.BatchID, err)
	}
	return r.text, nil
}

// match makes a pass over a segment.
func (r *segmentReader) match(ctx context.Context, segment kept.Segment, pass watch.Pass) (watch.Found, error) {
	text, err := r.read(ctx, segment)
	if err != nil {
		return watch.Found{}, err
	}
	r.records.Reset(text, statedSource(segment))
	pass.Arrived = segment.Received.UTC()
	return pass.Run(ctx, &r.records)
}

func statedSource(segment kept.Segment) logs.Source {
	return logs.Source{Product: segment.Product, Service: segment.Service, Category: segment.Category}
}
