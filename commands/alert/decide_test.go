package alert

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/detection/queue"
)

func types(batch []events.Event) (names []string) {
	for _, e := range batch {
		names = append(names, e.Type())
	}
	return names
}

func TestASegmentCountsOnceForAValue(t *testing.T) {
	first := Finding{BatchID: "batch", Value: "evil.example", Count: 2}
	again, second := first, first
	again.Retroactive, second.Segment = true, 1

	batch, ids := raise(queue.State{}, "tenant", []Finding{first, again, second}, 10)
	if got := types(batch); !slices.Equal(got, []string{"alert.opened.v1", "alert.matched.v1"}) || len(slices.Compact(ids)) != 1 {
		t.Fatalf("got %v, in the alerts %v", got, ids)
	}
	if added := batch[1].(events.AlertsMatched).Matches; len(added) != 1 || added[0].Segment != 1 {
		t.Errorf("added %+v", added)
	}

	// The alert has been closed since, and so is not among the open ones.
	closed := queue.State{Counted: map[queue.Match]string{first.key(): "closed"}}
	if batch, ids = raise(closed, "tenant", []Finding{again}, 10); batch != nil || !slices.Equal(ids, []string{"closed"}) {
		t.Errorf("a retry gave %v, in the alerts %v", types(batch), ids)
	}
}

func TestAnyRecordsAreStoredWithinOneAppend(t *testing.T) {
	awkward := "\x00\xff" + strings.Repeat("\x01", 3*MaxExampleBytes)
	var findings []Finding
	for n := range findingsAtOnce {
		findings = append(findings, Finding{BatchID: "batch", Value: strconv.Itoa(n), Examples: slices.Repeat([]string{awkward}, 12)})
	}
	batch, ids := raise(queue.State{}, "tenant", findings, len(findings))
	stored, err := events.Encode(events.Envelope{}, batch)
	if err != nil || len(ids) == 0 || len(ids) != len(batch) {
		t.Fatalf("%d findings gave %d events: %v", len(ids), len(batch), err)
	}
	var size int
	for _, e := range stored {
		size += len(e.Data) + len(e.Metadata)
	}
	if size >= 1<<20 {
		t.Errorf("the append has %d bytes", size)
	}
	examples := batch[0].(events.AlertOpened).Examples
	if text := examples[0]; len(examples) != MaxExamples || len(text) > MaxExampleBytes || !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		t.Errorf("%d examples, the first of %d bytes: %.20q", len(examples), len(text), text)
	}
}

func TestTwoAlertsOfOneValueAreNotReopenedTogether(t *testing.T) {
	closed := queue.Alert{Subject: queue.Subject{Value: "evil.example"}, ID: "one", Status: events.AlertClosed, Resolution: "benign"}
	other := closed
	other.ID = "other"
	state, reopen := queue.State{Alerts: []queue.Alert{closed, other}}, Edit{Status: new(events.AlertNew)}

	batch, err := update(t.Context(), state, []string{"one"}, reopen)
	if err != nil || batch[0].(events.AlertUpdated).Resolution != "" {
		t.Errorf("reopening one gave %+v, %v", batch, err)
	}
	if _, err := update(t.Context(), state, []string{"one", "other"}, reopen); err == nil {
		t.Error("both were reopened")
	}
}
