// Package commands is the write side: load a stream, decide, append, and retry on a conflict.
//
// One command is one append to one stream, so it happens whole or not at all. Nothing
// outside this package and its nouns is given something that can append.
package commands

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// Appender is the writing half of the log.
type Appender interface {
	Append(ctx context.Context, stream string, expected int64, batch []events.Stored) (eventlog.Appended, error)
}

// ReadOnly is the [Appender] of a log that is only being looked at.
type ReadOnly struct{}

// Append refuses.
func (ReadOnly) Append(context.Context, string, int64, []events.Stored) (eventlog.Appended, error) {
	return eventlog.Appended{}, fault.Forbidden("this is a replay, which is read-only")
}

// Store wraps events in their envelope and appends them.
type Store struct {
	appender Appender
	// Log reads what has been appended.
	Log *eventlog.Reader
}

// NewStore returns a store over the two halves of one log.
func NewStore(appender Appender, log *eventlog.Reader) *Store {
	return &Store{appender: appender, Log: log}
}

// Appended is one successful append.
type Appended struct {
	eventlog.Appended
	Events []events.Recorded
}

// Append writes the events as one append, if the stream is at the expected revision.
// If it is not, the error is [eventlog.ErrConflict].
func (s *Store) Append(
	ctx context.Context, by auth.Principal, stream string, expected int64, batch ...events.Event,
) (Appended, error) {
	write := func(after int64) (Appended, error) { return s.append(ctx, by, stream, after, batch) }
	if journal := journalOf(ctx); journal != nil {
		return s.appendOnce(ctx, journal, stream, expected, write)
	}
	return write(expected)
}

func (s *Store) append(
	ctx context.Context, by auth.Principal, stream string, expected int64, batch []events.Event,
) (Appended, error) {
	envelope := events.Envelope{Time: Now(), Actor: events.Actor(by.Actor), Tenant: by.Tenant}
	if cause, ok := ctx.Value(causeKey{}).(events.Recorded); ok {
		envelope.CorrelationID, envelope.CausationID = cause.CorrelationID, cause.ID.String()
	} else {
		envelope.CorrelationID = correlationID(ctx)
	}
	stored, err := events.Encode(envelope, batch)
	if err != nil {
		return Appended{}, err
	}
	end, err := journalOf(ctx).append(ctx, s.appender, stream, expected, stored)
	if err != nil {
		return Appended{}, Explain(fmt.Errorf("append to %s: %w", stream, err))
	}
	appended := Appended{Appended: end, Events: make([]events.Recorded, len(batch))}
	for i, event := range batch {
		stored[i].Stream, stored[i].Revision = stream, end.Revision-int64(len(batch)-1-i)
		appended.Events[i] = events.Recorded{Stored: stored[i], Envelope: envelope, Event: event}
	}
	return appended, nil
}

// Explain turns an error of the log into a fault, where a caller can act on it.
func Explain(err error) error {
	switch {
	case errors.Is(err, eventlog.ErrFull):
		return fault.Unavailable(err, "the disk of the event store is full; try again once space has been freed")
	case errors.Is(err, eventlog.ErrUnavailable):
		return fault.Unavailable(err, "the event store is not available")
	case errors.Is(err, eventlog.ErrTooLarge):
		return fault.TooLarge("the change is larger than the 1 MiB that the event store takes at once")
	}
	return err
}

// Now is the time at the precision that events and read models keep.
func Now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }

// DerivedID returns the id of a follow-up, which is the same however often its cause asks for it.
func DerivedID(cause, purpose string) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte("custody:"+cause+":"+purpose)).String()
}

type causeKey struct{}

// CausedBy makes every append under the returned context a consequence of the event.
func CausedBy(ctx context.Context, cause events.Recorded) context.Context {
	return context.WithValue(ctx, causeKey{}, cause)
}
