package source

import (
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
)

const (
	maxBackOff = 24 * time.Hour
	// maxPause bounds what a server's Retry-After can ask for.
	maxPause = 7 * 24 * time.Hour
	// inlinePlace is the size above which a place goes to a blob.
	inlinePlace = 4 << 10
)

// Outcome returns the [events.PollSucceeded] or [events.PollFailed] of the last poll, or nil while it has none.
func (s Source) Outcome() events.Event { return s.outcome }

// Listed counts the objects of a file's last edition.
func (s Source) Listed() int { return s.listed }

// Place returns where the poll that is under way starts, or nil for the beginning.
func (c *Commands) Place(ctx context.Context, s Source) (jsontext.Value, error) {
	switch {
	case s.unfinished && s.Kind != events.SourceTAXII && s.Kind != events.SourceMISP:
		// Half of another edition may be in, so it would prove nothing that the file is as it was at the last success.
		return nil, nil
	case s.place.PlaceBlob != "":
		return c.blobs.Get(ctx, s.place.PlaceBlob)
	}
	return s.place.Place, nil
}

// KeepPlace gives a place the form in which an event holds it.
func (c *Commands) KeepPlace(ctx context.Context, place jsontext.Value) (events.PollPlace, error) {
	if len(place) <= inlinePlace {
		return events.PollPlace{Place: place}, nil
	}
	hash, err := c.blobs.Put(ctx, place)
	return events.PollPlace{PlaceBlob: hash}, err
}

// Succeed records that all which a poll fetched has been decided, and only so moves the source's place.
func (c *Commands) Succeed(ctx context.Context, by auth.Principal, fetched events.PollFetched, result events.PollResult) error {
	return c.settle(ctx, by, fetched.SourceID, fetched.JobID, func(s Source) []events.Event {
		return s.succeed(fetched, result, commands.Now())
	})
}

// Fail records why a poll failed. Pause is how long the server asked to be left alone.
func (c *Commands) Fail(ctx context.Context, by auth.Principal, poll events.PollRequested, reason string, pause time.Duration) error {
	return c.settle(ctx, by, poll.SourceID, poll.JobID, func(s Source) []events.Event {
		return s.fail(reason, pause, commands.Now())
	})
}

// settle gives a poll one outcome, however often its job is run, and none once it has lost the turn.
func (c *Commands) settle(ctx context.Context, by auth.Principal, id, jobID string, outcome func(Source) []events.Event) error {
	_, err := c.folds.Decide(ctx, by, events.SourceStream(id), func(s Source) ([]events.Event, error) {
		if s.JobID != jobID || s.outcome != nil || s.deleted {
			return nil, nil
		}
		return outcome(s), nil
	})
	return err
}

func (s Source) succeed(fetched events.PollFetched, result events.PollResult, now time.Time) []events.Event {
	succeeded := events.PollSucceeded{
		SourceID: s.ID, JobID: s.JobID, PollResult: result, PollPlace: fetched.PollPlace, NextPollAt: s.plan(now, s.interval()),
	}
	if fetched.More {
		succeeded.NextPollAt = s.plan(now, 0)
	}
	if s.redefined {
		succeeded.PollPlace = events.PollPlace{}
	}
	return []events.Event{succeeded}
}

// fail doubles the wait with each failure in a row.
func (s Source) fail(reason string, pause time.Duration, now time.Time) []events.Event {
	wait := s.interval()
	for n := 0; n <= s.failures && wait < maxBackOff; n++ {
		wait = min(2*wait, maxBackOff)
	}
	batch := []events.Event{events.PollFailed{
		SourceID: s.ID, JobID: s.JobID, Error: reason, NextPollAt: s.plan(now, max(wait, min(pause, maxPause))),
	}}
	if s.failures == 0 {
		batch = append(batch, events.SourceFailing{SourceID: s.ID, Name: s.Name, Error: reason})
	}
	return batch
}
