package polling

import (
	"testing"

	"github.com/custody/custody/commands/internal/runner"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/testkit/golden"
)

// A poll's resume state is that of an ingest, which package work holds.
func TestAResultKeepsItsStoredForm(t *testing.T) {
	golden.JSON[events.PollResult](t, "source_poll.result", runner.Encode)
}
