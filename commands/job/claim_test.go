package job_test

import (
	"strings"
	"testing"
	"time"

	"github.com/custody/custody/commands/job"
	"github.com/custody/custody/events"
)

func TestClaim(t *testing.T) {
	now := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	later := now.Add(time.Microsecond)
	var (
		held     = events.JobClaimed{LeaseUntil: later}
		lapsed   = events.JobClaimed{LeaseUntil: now}
		step     = events.JobProgressed{LeaseUntil: now}
		released = events.JobReleased{}
	)
	const claimed, refused, failed = "job.claimed.v1", "", "job.errored.v1 job.ended.v1"
	type history = []events.Event
	for name, c := range map[string]struct {
		given history
		then  string
	}{
		"untouched":                      {nil, claimed},
		"leased":                         {history{held}, refused},
		"lease run out":                  {history{lapsed}, claimed},
		"renewed":                        {history{lapsed, events.JobRenewed{LeaseUntil: later}}, refused},
		"renewed by a step":              {history{lapsed, events.JobProgressed{LeaseUntil: later}}, refused},
		"released":                       {history{held, released}, claimed},
		"cancelled":                      {history{events.JobEnded{Status: events.JobCancelled}}, refused},
		"third attempt under way":        {history{lapsed, lapsed, held}, refused},
		"three attempts":                 {history{lapsed, lapsed, lapsed}, failed},
		"third attempt released":         {history{lapsed, lapsed, held, released}, claimed},
		"third attempt made a step":      {history{lapsed, lapsed, lapsed, step, lapsed, lapsed}, claimed},
		"a release earns no new attempt": {history{lapsed, step, released, lapsed, lapsed, lapsed}, failed},
	} {
		var state job.State
		for _, e := range c.given {
			state = state.Evolve(events.Recorded{Event: e})
		}
		var types []string
		for _, e := range state.Claim("worker", now, time.Second) {
			types = append(types, e.Type())
		}
		if got := strings.Join(types, " "); got != c.then {
			t.Errorf("%s: got %q, want %q", name, got, c.then)
		}
	}
}
