package queries

import (
	"context"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/notify"
	"github.com/custody/custody/internal/platform/sleep"
)

// Rounds are roundPause apart, and streamShare more for each open stream, since a round may write to them all.
const (
	roundPause  = 200 * time.Millisecond
	streamShare = 1200 * time.Microsecond
)

// changeFeed reads each round once for all the streams of a process, and only while there is one.
// It waits for none of them: a stream that has missed a round reads that stretch for itself.
type changeFeed struct {
	mu        sync.Mutex
	streams   int
	stop      context.CancelFunc
	latest    *round
	published notify.Beacon
}

// Present returns the sequence of the newest event.
func (q *Queries) Present(ctx context.Context, by auth.Principal) (int64, error) {
	return read(ctx, q, by.Tenant, func(v view) (int64, error) { return v.sequence, nil })
}

// FollowChanges yields, a round at a time, what has changed after a sequence that the caller may read.
// present is what [Queries.Present] gave. identify says who the caller is now, and is asked whenever that may have changed.
// It ends with the context, with the credential, or when a read fails.
func (q *Queries) FollowChanges(ctx context.Context, after, present int64, identify func() (auth.Principal, error)) iter.Seq[[]Change] {
	return func(yield func([]Change) bool) {
		defer q.joinChanges(present)()
		// Rights may have changed between the caller's admission and the present, which no round covers.
		by, err := identify()
		if err != nil {
			return
		}
		for {
			r, shared, err := q.nextRound(ctx, after, present)
			if err == nil && (!shared || r.skipped || r.reassessed[by.ID]) {
				by, err = identify()
			}
			if err != nil || slices.Contains(r.blocked, by.Tenant) {
				return
			}
			if shown := r.shownTo(by, after); len(shown) > 0 && !yield(shown) {
				return
			}
			after = r.upTo
		}
	}
}

// nextRound waits for a round that covers what follows a sequence.
func (q *Queries) nextRound(ctx context.Context, after, present int64) (_ *round, shared bool, _ error) {
	for f := &q.changes; ; {
		f.mu.Lock()
		latest, published := f.latest, f.published.Next()
		f.mu.Unlock()
		switch {
		case latest != nil && latest.after <= after && after < latest.upTo && present <= latest.upTo:
			return latest, true, nil
		case after < present || latest != nil && after < latest.after:
			if err := q.following.Acquire(ctx, 1); err != nil {
				return nil, false, err
			}
			r, err := q.readRound(ctx, after)
			q.following.Release(1)
			return r, false, err
		}
		select {
		case <-published:
		case <-ctx.Done():
			return nil, false, ctx.Err()
		}
	}
}

// joinChanges counts a stream. The first starts the reader, and the last to leave stops it.
func (q *Queries) joinChanges(present int64) (leave func()) {
	f := &q.changes
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.streams == 0 {
		var ctx context.Context
		ctx, f.stop = context.WithCancel(context.Background())
		f.latest = nil
		go q.publishRounds(ctx, present)
	}
	f.streams++
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.streams--
		if f.streams == 0 {
			f.stop()
		}
	}
}

func (q *Queries) publishRounds(ctx context.Context, after int64) {
	for f := &q.changes; ; {
		advanced := q.progress.Advanced()
		r, err := q.readRound(ctx, after)

		f.mu.Lock()
		if err == nil && ctx.Err() == nil {
			f.latest, after = r, r.upTo
			f.published.Signal()
		}
		pause := roundPause + time.Duration(f.streams)*streamShare
		f.mu.Unlock()

		if sleep.For(ctx, pause) != nil {
			return
		}
		if err != nil {
			continue // the streams outlast an outage, and then hear of all that came meanwhile
		}
		select {
		case <-advanced:
		case <-ctx.Done():
			return
		}
	}
}
