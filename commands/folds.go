package commands

import (
	"context"
	"errors"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

const (
	cachedStreams = 1024
	maxConflicts  = 50
)

// State is the fold of one stream, starting from its zero value.
//
// Evolve must leave its receiver as it is, copying a map or slice before it changes one:
// states are cached and shared between goroutines.
type State[S any] interface{ Evolve(events.Recorded) S }

// Folds loads the streams of one noun and decides on them.
//
// A fold is cached with its revision. An append at that revision proves that the cache
// was current; any other answer is given only after the stream has been read again.
type Folds[S State[S]] struct {
	store *Store
	cache *lru.Cache[string, *fold[S]]
}

type fold[S State[S]] struct {
	// turn lines up this process's commands on one stream, which would otherwise only conflict.
	turn     chan struct{}
	state    S
	revision int64
}

// NewFolds returns an empty cache over the store.
func NewFolds[S State[S]](store *Store) *Folds[S] {
	cache, _ := lru.New[string, *fold[S]](cachedStreams) // fails only for a size below 1
	return &Folds[S]{store: store, cache: cache}
}

// Load returns the stream's present state.
func (f *Folds[S]) Load(ctx context.Context, stream string) (state S, err error) {
	if landed, err := journalOf(ctx).landed(ctx, f.store.Log, stream); err != nil {
		return state, err
	} else if landed.Events != nil {
		return f.before(ctx, landed)
	}
	held, err := f.lock(ctx, stream)
	if err != nil {
		return state, err
	}
	defer held.unlock()
	err = f.catchUp(ctx, stream, held)
	return held.state, err
}

// Decide appends what decide returns for the stream's present state, and returns the state
// after it. Decide may run several times, so it must have no effects. No events is no change.
func (f *Folds[S]) Decide(
	ctx context.Context, by auth.Principal, stream string, decide func(S) ([]events.Event, error),
) (state S, err error) {
	held, err := f.lock(ctx, stream)
	if err != nil {
		return state, err
	}
	defer held.unlock()

	for attempt := range maxConflicts {
		current := attempt > 0
		if current {
			if err := f.catchUp(ctx, stream, held); err != nil {
				return state, err
			}
		}
		if landed, err := journalOf(ctx).take(ctx, f.store.Log, stream); err != nil {
			return state, err
		} else if landed.Events != nil {
			return f.resume(ctx, landed, decide)
		}
		batch, err := decide(held.state)
		if err != nil || len(batch) == 0 {
			if current {
				return held.state, err
			}
			continue
		}
		appended, err := f.store.append(ctx, by, stream, held.revision, batch)
		if errors.Is(err, eventlog.ErrConflict) {
			continue
		}
		for _, event := range appended.Events {
			held.evolve(event)
		}
		return held.state, err
	}
	return state, fault.Unavailable(nil, "too many others are changing the same thing at once")
}

// resume is Decide for an append that an earlier attempt at the request has made.
func (f *Folds[S]) resume(ctx context.Context, landed Appended, decide func(S) ([]events.Event, error)) (S, error) {
	state, err := f.before(ctx, landed)
	if err != nil {
		return state, err
	}
	_, _ = decide(state) // the decision stands, but the caller may note what it was made on
	for _, event := range landed.Events {
		state = state.Evolve(event)
	}
	return state, nil
}

// before returns the state that an append was made on.
func (f *Folds[S]) before(ctx context.Context, landed Appended) (state S, err error) {
	first, past := landed.Events[0], fold[S]{revision: eventlog.NoStream}
	if first.Revision > 0 {
		err = f.read(ctx, first.Stream, &past, int(first.Revision))
	}
	return past.state, err
}

func (f *Folds[S]) lock(ctx context.Context, stream string) (*fold[S], error) {
	held, ok := f.cache.Get(stream)
	if !ok {
		held = &fold[S]{turn: make(chan struct{}, 1), revision: eventlog.NoStream}
		if raced, ok, _ := f.cache.PeekOrAdd(stream, held); ok {
			held = raced
		}
	}
	select {
	case held.turn <- struct{}{}:
		return held, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (f *Folds[S]) catchUp(ctx context.Context, stream string, held *fold[S]) error {
	return f.read(ctx, stream, held, 0)
}

// read folds up to limit more events, or with 0 all of them.
func (f *Folds[S]) read(ctx context.Context, stream string, held *fold[S], limit int) error {
	for record, err := range f.store.Log.Read(ctx, stream, held.revision+1, limit) {
		if err != nil {
			return Explain(err)
		}
		event, err := events.Decode(record.Stored)
		if err != nil {
			return err
		}
		held.evolve(event)
	}
	return nil
}

func (f *fold[S]) evolve(event events.Recorded) {
	f.state, f.revision = f.state.Evolve(event), event.Revision
}

func (f *fold[S]) unlock() { <-f.turn }
