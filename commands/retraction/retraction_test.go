package retraction

import (
	"testing"

	"github.com/custody/custody/commands/internal/runner"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/testkit/golden"
)

func TestAnUndoingIsRepeatedOnlyAfterItsJobHasFailed(t *testing.T) {
	made, first, second := events.RetractionMade{}, events.RetractionUndone{JobID: "first"}, events.RetractionUndone{JobID: "second"}
	for name, c := range map[string]struct {
		history []events.Event
		failed  string
		allowed bool
	}{
		"never made":            {nil, "", false},
		"standing":              {[]events.Event{made}, "", true},
		"undone":                {[]events.Event{made, first}, "", false},
		"failed":                {[]events.Event{made, first}, "first", true},
		"asked again meanwhile": {[]events.Event{made, first, second}, "first", false},
	} {
		var r retraction
		for _, e := range c.history {
			r = r.Evolve(events.Recorded{Envelope: events.Envelope{Tenant: "acme"}, Event: e})
		}
		if err := r.mayUndo(auth.System("acme"), c.failed); (err == nil) != c.allowed {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestTheResumeStateKeepsItsStoredForm(t *testing.T) {
	golden.JSON[place](t, "retraction.resume", runner.Encode)
}
