package source

import (
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/events"
)

var noon = time.Date(2030, 1, 2, 12, 0, 0, 0, time.UTC)

func (s Source) after(batch ...events.Event) Source {
	for _, e := range batch {
		s = s.Evolve(events.Recorded{Event: e})
	}
	return s
}

// polled returns a source whose poll is under way.
func polled(intervalMinutes int) Source {
	settings := events.SourceSettings{Name: "Parked", URL: address, IntervalMinutes: intervalMinutes, Enabled: true}
	s := Source{}.after(events.SourceCreated{SourceID: "s", Kind: events.SourceList, SourceSettings: settings})
	return s.after(s.request("job", false, noon)...)
}

func reached(place string) events.PollFetched {
	return events.PollFetched{PollPlace: events.PollPlace{Place: jsontext.Value(place)}}
}

func TestFailuresDoubleTheWaitUpToADayAndOnlyTheFirstIsNews(t *testing.T) {
	s := polled(60)
	for i, hours := range []float64{2, 4, 8, 16, 24, 24} {
		batch := s.fail("down", 0, noon)
		if s = s.after(batch...); s.nextPollAt.Sub(noon).Hours() != hours || (len(batch) == 2) != (i == 0) {
			t.Errorf("failure %d gave %+v", i+1, batch)
		}
	}
	s = s.after(s.succeed(reached(""), events.PollResult{}, noon)...)
	if s.nextPollAt.Sub(noon) != time.Hour || len(s.fail("down", 0, noon)) != 2 {
		t.Errorf("a success left %+v", s)
	}
}

func TestAFailureWaitsForTheLongestOfIntervalAndPause(t *testing.T) {
	for _, c := range []struct {
		intervalMinutes int
		pause, want     time.Duration
	}{
		{60, time.Minute, 2 * time.Hour},
		{60, 5 * time.Hour, 5 * time.Hour},
		{60, 1000 * time.Hour, maxPause},
		{48 * 60, 0, 48 * time.Hour},
	} {
		s := polled(c.intervalMinutes)
		if got := s.after(s.fail("busy", c.pause, noon)...).nextPollAt.Sub(noon); got != c.want {
			t.Errorf("%+v: waits %s", c, got)
		}
	}
}

func TestOnlyASuccessMovesThePlace(t *testing.T) {
	s := polled(60)
	s = s.after(s.succeed(reached(`"first"`), events.PollResult{}, noon)...)
	s = s.after(s.fail("down", 0, noon)...)
	s = s.after(s.succeed(reached(""), events.PollResult{}, noon)...)
	if string(s.place.Place) != `"first"` {
		t.Errorf("the place is %s", s.place.Place)
	}
}

func TestAPollThatLeftMoreIsFollowedAtOnce(t *testing.T) {
	s := polled(60)
	if s = s.after(s.succeed(events.PollFetched{More: true}, events.PollResult{}, noon)...); !s.nextPollAt.Equal(noon) {
		t.Errorf("the next poll is at %s", s.nextPollAt)
	}
}

func TestAnEditDuringAPollHolds(t *testing.T) {
	s := polled(60)
	edited, err := s.update(Edit{URL: to("https://feed.example/other.txt"), Enabled: to(false)}, "", noon)
	if err != nil {
		t.Fatal(err)
	}
	s = s.after(edited...)
	s = s.after(s.succeed(reached(`"of the old address"`), events.PollResult{}, noon)...)
	if len(s.place.Place) > 0 || !s.nextPollAt.IsZero() {
		t.Errorf("the place is %s, and the next poll at %s", s.place.Place, s.nextPollAt)
	}
}
