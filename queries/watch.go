package queries

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/semaphore"

	"github.com/custody/custody/internal/detection/watch"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/storage/rowkey"
)

// Watch returns what matches records against the values that were live when the event with this sequence was appended.
func (q *Queries) Watch(ctx context.Context, tenant string, sequence int64) (*watch.Set, watch.Judge, error) {
	index := q.watched.of(tenant)
	if err := q.advance(ctx, tenant, index, sequence); err != nil {
		return nil, nil, err
	}
	return &index.set, func(ctx context.Context, seen []value.Value) ([][]watch.Indicator, error) {
		moment, _, err := q.findMoment(ctx, `
			SELECT first + count - 1, reached, sequence, sequence >= $1
			FROM checkpoint, (SELECT * FROM append WHERE first <= $1 ORDER BY first DESC LIMIT 1) a`, sequence)
		if err != nil {
			return nil, err
		}
		return q.LiveIndicators(AsOf(ctx, moment), tenant, seen)
	}, nil
}

// watchIndex holds every value of a tenant that could ever have been live, up to a sequence.
//
// A value becomes live in many ways, some by time alone, but only an arrival makes one actionable. So the index follows
// nothing but arrivals, never loses a value, and serves any earlier sequence too. The judge says what was live.
type watchIndex struct {
	set       watch.Set
	advancing *semaphore.Weighted
	sequence  int64
}

// watchIndexes has one for each tenant that has been asked for.
type watchIndexes struct{ byTenant sync.Map }

func (w *watchIndexes) of(tenant string) *watchIndex {
	index, _ := w.byTenant.LoadOrStore(tenant, &watchIndex{advancing: semaphore.NewWeighted(1)})
	return index.(*watchIndex)
}

// advance adds the values that have arrived since the index last moved, unless it has reached the sequence.
func (q *Queries) advance(ctx context.Context, tenant string, index *watchIndex, sequence int64) error {
	if err := index.advancing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer index.advancing.Release(1)
	if index.sequence >= sequence {
		return nil
	}
	reached, err := read(ctx, q, tenant, func(v view) (int64, error) {
		if _, err := v.Exec(ctx, onlyIndexScans); err != nil {
			return 0, err
		}
		rows, _ := v.Query(ctx, `SELECT kind, text FROM observable
			WHERE version > $1 AND actionable AND NOT (benign OR reserved) AND position($2::bytea IN value) = 1`,
			index.sequence, rowkey.OfValues(tenant))
		index.set.Add(func(yield func(value.Value) bool) {
			var held value.Value
			for rows.Next() && rows.Scan((*string)(&held.Kind), &held.Text) == nil {
				if !yield(held) {
					return
				}
			}
		})
		rows.Close()
		return v.sequence, rows.Err() // which is a failed Scan's too
	})
	if err == nil {
		index.sequence = max(index.sequence, reached)
	}
	return err
}

// LiveIndicators returns, for each value that was seen, the live values that cover it. With a tenant it is a [watch.Judge].
func (q *Queries) LiveIndicators(ctx context.Context, tenant string, seen []value.Value) ([][]watch.Indicator, error) {
	return read(ctx, q, tenant, func(v view) ([][]watch.Indicator, error) { return q.liveIndicators(ctx, v, tenant, seen) })
}

func (q *Queries) liveIndicators(ctx context.Context, v view, tenant string, seen []value.Value) ([][]watch.Indicator, error) {
	return q.liveIndicatorsWhere(ctx, v, tenant, seen, isActionable)
}

// liveIndicatorsWhere takes, but for ranges, only the rows of observable that meet a condition.
func (q *Queries) liveIndicatorsWhere(
	ctx context.Context, v view, tenant string, seen []value.Value, condition string,
) ([][]watch.Indicator, error) {
	allowed, err := q.allowlist(ctx, v, tenant)
	if err != nil {
		return nil, err
	}
	plan := planLookup(tenant, seen)
	var batch pgx.Batch
	byKey := plan.queueKeys(&batch, condition)
	byRange := plan.queueRanges(&batch, tenant)
	if _, err := v.Exec(ctx, onlyIndexScans); err != nil {
		return nil, err
	}
	if err := v.SendBatch(ctx, &batch).Close(); err != nil {
		return nil, err
	}

	now := Now(ctx)
	for _, holders := range [][][]holder{byKey, byRange} {
		for i := range holders {
			holders[i] = longestKnown(holders[i], now)
		}
	}
	covering := make([][]watch.Indicator, len(seen))
	for i := range seen {
		asked := plan.asked[plan.asked[i].first]
		var holders []holder
		for _, key := range asked.keys {
			holders = append(holders, byKey[key]...)
		}
		if asked.network >= 0 {
			holders = append(holders, byRange[asked.network]...)
		}
		for _, h := range holders {
			if h.Covers(seen[i]) && !allowed.Excuses(h.Value, seen[i]) {
				covering[i] = append(covering[i], watch.Indicator{Value: h.Value, ID: h.id, TLP: h.tlp, KnownSince: h.knownSince.UTC()})
			}
		}
	}
	return covering, nil
}

// longestKnown keeps one indicator for each value that is live, unless the allowlist excuses it.
func longestKnown(indicators []holder, now time.Time) []holder {
	indicators = slices.DeleteFunc(indicators, func(h holder) bool { return h.Reason(h.Value, nil, now) != "" })
	slices.SortFunc(indicators, func(a, b holder) int {
		return cmp.Or(cmp.Compare(a.Text, b.Text), a.knownSince.Compare(b.knownSince), cmp.Compare(a.id, b.id))
	})
	return slices.CompactFunc(indicators, func(a, b holder) bool { return a.Text == b.Text })
}
