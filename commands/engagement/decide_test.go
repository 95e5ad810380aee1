package engagement

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/custody/custody/events"
)

var (
	noon       = time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)
	bothOpen   = Gates{Flag: true, Unlock: true}
	authorized = events.EngagementAuthorized{TokenID: "t", ExpiresAt: noon.Add(time.Minute)}
	queued     = events.RunQueued{RunID: "r"}
	gatedStep  = events.StepStarted{RunID: "r", Step: 1, TechniqueID: "T1140", Gated: true}
)

func given(history ...events.Event) (s Engagement) {
	for i, e := range history {
		s = s.Evolve(events.Recorded{Stored: events.Stored{Revision: int64(i)}, Envelope: events.Envelope{Time: noon}, Event: e})
	}
	return s
}

func TestAGatedStepNeedsEveryGate(t *testing.T) {
	for refusal, c := range map[string]struct {
		s     Engagement
		gates Gates
		now   time.Time
	}{
		"gate 1":              {given(authorized, queued), Gates{Unlock: true}, noon},
		"gate 2":              {given(authorized, queued), Gates{Flag: true}, noon},
		"no engagement token": {given(queued), bothOpen, noon},
		"revoked":             {given(authorized, queued, events.EngagementRevoked{}), bothOpen, noon},
		"expired":             {given(authorized, queued), bothOpen, authorized.ExpiresAt},
		"gate 3":              {given(authorized, events.EngagementKilled{}, events.EngagementLifted{}, queued), bothOpen, noon},
	} {
		if batch, err := c.s.begin(gatedStep, c.gates, c.now); err == nil || !strings.Contains(err.Error(), refusal) || batch != nil {
			t.Errorf("%s: %v, %v", refusal, batch, err)
		}
	}
	batch, err := given(authorized, queued).begin(gatedStep, bothOpen, noon)
	if want := (events.StepAuthorized{RunID: "r", TechniqueID: "T1140", TokenID: "t", CheckedAt: noon}); err != nil || batch[0] != want || batch[1] != gatedStep {
		t.Errorf("with every gate open: %v, %v", batch, err)
	}
}

func TestLiftingRevivesNothing(t *testing.T) {
	s := given(queued, events.EngagementKilled{}, events.EngagementLifted{}, authorized)
	if _, err := s.begin(events.StepStarted{RunID: "r", Step: 1}, bothOpen, noon); !errors.Is(err, ErrOver) {
		t.Errorf("a run from before the kill: %v", err)
	}
}

func TestAStepIsNeverBegunTwice(t *testing.T) {
	if batch, err := given(authorized, queued, gatedStep).begin(gatedStep, bothOpen, noon); err == nil {
		t.Errorf("begun again: %v", batch)
	}
}

func TestCancellingARunClosesItsDrill(t *testing.T) {
	for status, open := range map[string]int{"cancelled": 0, "completed": 1} {
		s := given(queued, events.DrillOpened{DrillID: "d", RunID: "r", ClosesAt: noon.Add(time.Hour)}, events.RunEnded{RunID: "r", Status: status})
		if len(s.drills) != open {
			t.Errorf("a %s run leaves %d drills open", status, len(s.drills))
		}
	}
}

func TestAKillCountsWhatItEnds(t *testing.T) {
	s := given(
		queued, events.RunStarted{RunID: "r"}, events.RunQueued{RunID: "waiting"}, events.RunQueued{RunID: "over"}, events.RunEnded{RunID: "over"},
		events.DrillOpened{DrillID: "open", ClosesAt: noon.Add(time.Hour)}, events.DrillOpened{DrillID: "lapsed", ClosesAt: noon},
		events.EngagementKilled{Reason: "why"},
	)
	if want := (Kill{Reason: "why", At: noon, RunsStopped: 1, RunsPurged: 1, DrillsClosed: 1}); *s.Kill != want {
		t.Errorf("kill = %+v", *s.Kill)
	}
}
