package logs

import (
	"testing"

	"github.com/custody/custody/commands/internal/runner"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/testkit/golden"
)

func TestTheStoredResultKeepsItsForm(t *testing.T) { golden.JSON[result](t, "result", runner.Encode) }

// A batch that an earlier release took in must still be found as a repeat.
func TestAStreamKeepsItsName(t *testing.T) {
	request := events.LogBatchReceived{
		Format: "json", Product: "windows", Category: "process_creation", Segments: []events.LogSegment{{Blob: "ab"}, {Blob: "cd"}},
	}
	const want = "custody.logs-d9624b011295a313ce385d0e1621d789a3d657b107a14f38757c0000dcc15153"
	if got := streamName("default", request); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
