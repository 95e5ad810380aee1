package engagement

import (
	"maps"
	"time"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/redteam/exercise"
)

// Engagement is the fold of the engagement's stream. It holds only what is live.
type Engagement struct {
	// Seen counts the events that were folded, and so is the revision of the next.
	Seen      int64
	ChangedAt time.Time
	// Token may have expired. It is zero once it is revoked.
	Token Token
	// Kill is the latest kill, while the switch is active.
	Kill *Kill

	runs   map[string]liveRun
	drills map[string]events.DrillOpened
}

// Token is the third gate.
type Token struct {
	ID, Operator        string
	IssuedAt, ExpiresAt time.Time
}

// Live reports whether the token opens its gate at a time.
func (t Token) Live(now time.Time) bool { return now.Before(t.ExpiresAt) }

// Kill is one use of the switch, and what it ended.
type Kill struct {
	Reason, Operator                      string
	At                                    time.Time
	RunsStopped, RunsPurged, DrillsClosed int
}

type liveRun struct {
	started bool
	// step is the number of the last step that was started.
	step int
}

// Evolve implements [commands.State].
func (s Engagement) Evolve(e events.Recorded) Engagement {
	s.Seen, s.ChangedAt = e.Revision+1, e.Time
	switch d := e.Event.(type) {
	case events.EngagementAuthorized:
		s.Token = Token{ID: d.TokenID, Operator: d.Operator, IssuedAt: e.Time, ExpiresAt: d.ExpiresAt}
	case events.EngagementRevoked:
		s.Token = Token{}
	case events.EngagementKilled:
		return Engagement{Seen: s.Seen, ChangedAt: e.Time, Kill: s.killed(d, e.Time)}
	case events.EngagementLifted:
		s.Kill = nil
	case events.RunQueued:
		s.runs = with(s.runs, d.RunID, liveRun{})
	case events.RunStarted:
		s.runs = with(s.runs, d.RunID, liveRun{started: true})
	case events.StepStarted:
		s.runs = with(s.runs, d.RunID, liveRun{started: true, step: d.Step})
	case events.RunEnded:
		s.runs = maps.Clone(s.runs)
		delete(s.runs, d.RunID)
		if d.Status == exercise.Cancelled {
			s.drills = maps.Clone(s.drills)
			maps.DeleteFunc(s.drills, func(_ string, drill events.DrillOpened) bool { return drill.RunID == d.RunID })
		}
	case events.DrillOpened:
		s.drills = with(s.drills, d.DrillID, d)
		maps.DeleteFunc(s.drills, func(_ string, drill events.DrillOpened) bool { return !e.Time.Before(drill.ClosesAt) })
	}
	return s
}

func (s Engagement) killed(d events.EngagementKilled, at time.Time) *Kill {
	kill := &Kill{Reason: d.Reason, Operator: d.Operator, At: at}
	for _, run := range s.runs {
		if run.started {
			kill.RunsStopped++
		} else {
			kill.RunsPurged++
		}
	}
	for _, drill := range s.drills {
		if at.Before(drill.ClosesAt) {
			kill.DrillsClosed++
		}
	}
	return kill
}

// with returns a copy of a map with one entry set.
func with[V any](m map[string]V, key string, value V) map[string]V {
	changed := make(map[string]V, len(m)+1)
	maps.Copy(changed, m)
	changed[key] = value
	return changed
}
