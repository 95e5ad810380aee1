package commands

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
)

// Journal lets a request that was cut short run again without appending anything twice.
//
// It is saved before each append, with the place at which that would land. A later attempt looks there:
// if the append has landed, the stream reads as it was before it, and appending returns what is there.
// An append has an exact revision, so one that is still in flight conflicts with its repeat.
type Journal struct {
	save func(context.Context, []byte) error

	mu    sync.Mutex
	saved savedJournal
	// earlier are the appends of earlier attempts that this one has not come to.
	earlier []intent
	// recalled counts the values of each type that this attempt has asked for.
	recalled          map[string]int
	appended, resumed bool
}

type savedJournal struct {
	CorrelationID string                      `json:"correlation_id"`
	Values        map[string][]jsontext.Value `json:"values"`
	Intents       []intent                    `json:"intents"`
}

// intent is an append that may have landed. It has if its first event follows the revision After.
type intent struct {
	Stream string    `json:"stream"`
	After  int64     `json:"after"`
	First  uuid.UUID `json:"first"`
	Count  int       `json:"count"`
}

type journalKey struct{}

// WithJournal makes the commands under the returned context resumable.
// Earlier is what save was last given in an earlier attempt, if there was one.
func WithJournal(
	ctx context.Context, earlier []byte, save func(context.Context, []byte) error,
) (context.Context, *Journal, error) {
	j := &Journal{save: save, recalled: map[string]int{}}
	j.saved = savedJournal{CorrelationID: correlationID(ctx), Values: map[string][]jsontext.Value{}}
	if earlier != nil {
		if err := json.Unmarshal(earlier, &j.saved); err != nil {
			return nil, nil, fmt.Errorf("read the journal of an earlier attempt: %w", err)
		}
	}
	j.earlier = slices.Clone(j.saved.Intents)
	ctx = context.WithValue(ctx, requestKey{}, func() string { return j.saved.CorrelationID })
	return context.WithValue(ctx, journalKey{}, j), j, nil
}

func journalOf(ctx context.Context) *Journal {
	j, _ := ctx.Value(journalKey{}).(*Journal)
	return j
}

// Progress is how far a request has come.
type Progress struct {
	// Tried is set if an append of any attempt may have landed.
	Tried bool
	// Appended is set if this attempt appended, and Resumed if it was given the append of an earlier one.
	Appended, Resumed bool
}

// Progress says how far the request has come.
func (j *Journal) Progress() Progress {
	j.mu.Lock()
	defer j.mu.Unlock()
	return Progress{Tried: len(j.saved.Intents) > 0, Appended: j.appended, Resumed: j.resumed}
}

// Remember returns the value, or in a resumed request the one that the first attempt had at this point.
// It is for what a command takes from the clock, chance or the read models, and never for a secret.
// Values are told apart by their type and order, so do not call it in a function given to [Folds.Decide].
func Remember[T any](ctx context.Context, value T) T {
	j := journalOf(ctx)
	if j == nil {
		return value
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	kind := reflect.TypeFor[T]().String()
	n := j.recalled[kind]
	j.recalled[kind]++
	if n == len(j.saved.Values[kind]) {
		text, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
		if err != nil {
			panic(fmt.Errorf("a %s cannot be remembered: %w", kind, err))
		}
		j.saved.Values[kind] = append(j.saved.Values[kind], text)
		return value
	}
	var first T
	if err := json.Unmarshal(j.saved.Values[kind][n], &first); err != nil {
		panic(fmt.Errorf("a remembered %s cannot be read: %w", kind, err))
	}
	return first
}

// landed returns the next append to the stream that an earlier attempt made. Without one it has no events.
func (j *Journal) landed(ctx context.Context, log *eventlog.Reader, stream string) (Appended, error) {
	if j == nil {
		return Appended{}, nil
	}
	j.mu.Lock()
	earlier := slices.Clone(j.earlier)
	j.mu.Unlock()
	for _, i := range earlier {
		if i.Stream != stream {
			continue
		}
		if found, err := i.find(ctx, log); err != nil || found.Events != nil {
			return found, err
		}
	}
	return Appended{}, nil
}

func (i intent) find(ctx context.Context, log *eventlog.Reader) (found Appended, _ error) {
	for record, err := range log.Read(ctx, i.Stream, i.After+1, i.Count) {
		if err != nil {
			return Appended{}, Explain(err)
		}
		if found.Events == nil && record.ID != i.First {
			break
		}
		event, err := events.Decode(record.Stored)
		if err != nil {
			return Appended{}, err
		}
		found.Appended = eventlog.Appended{Revision: record.Revision, Position: record.Position}
		found.Events = append(found.Events, event)
	}
	return found, nil
}

// take is landed for an attempt that has come to that append, and so goes past it.
func (j *Journal) take(ctx context.Context, log *eventlog.Reader, stream string) (Appended, error) {
	found, err := j.landed(ctx, log, stream)
	if found.Events != nil {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.earlier = slices.DeleteFunc(j.earlier, func(i intent) bool { return i.First == found.Events[0].ID })
		j.resumed = true
	}
	return found, err
}

// append saves the intent, and only then appends.
func (j *Journal) append(
	ctx context.Context, to Appender, stream string, expected int64, batch []events.Stored,
) (end eventlog.Appended, err error) {
	if j == nil || len(batch) == 0 {
		return to.Append(ctx, stream, expected, batch)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	next := j.saved
	next.Intents = append(slices.Clip(next.Intents), intent{stream, expected, batch[0].ID, len(batch)})
	text, err := json.Marshal(next)
	if err != nil {
		return end, err
	}
	if err := j.save(ctx, text); err != nil {
		return end, err
	}
	end, err = to.Append(ctx, stream, expected, batch)
	if err == nil || errors.Is(err, eventlog.ErrUnavailable) { // after any other error, nothing has landed
		j.saved = next
	}
	j.appended = j.appended || err == nil
	return end, err
}

// appendOnce is [Store.Append] under a journal.
func (s *Store) appendOnce(
	ctx context.Context, j *Journal, stream string, expected int64, write func(after int64) (Appended, error),
) (_ Appended, err error) {
	for attempt := 0; ; attempt++ {
		after := expected
		if expected == eventlog.AnyRevision {
			if after, err = s.revision(ctx, stream); err != nil {
				return Appended{}, err
			}
		}
		if found, err := j.take(ctx, s.Log, stream); err != nil || found.Events != nil {
			return found, err
		}
		if attempt > 0 && expected != eventlog.AnyRevision {
			return Appended{}, fmt.Errorf("append to %s at %d: %w", stream, expected, eventlog.ErrConflict)
		}
		if appended, err := write(after); !errors.Is(err, eventlog.ErrConflict) {
			return appended, err
		}
	}
}

func (s *Store) revision(ctx context.Context, stream string) (int64, error) {
	for record, err := range s.Log.ReadBack(ctx, stream) {
		return record.Revision, Explain(err)
	}
	return eventlog.NoStream, nil
}
