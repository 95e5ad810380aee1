package sweep

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/detection/kept"
)

func TestTheNextLookBackLeavesNoGap(t *testing.T) {
	at := func(minute int) kept.Point {
		return kept.Point{Sequence: int64(minute), Time: time.Date(2026, 1, 1, 0, minute, 0, 0, time.UTC)}
	}
	for name, c := range map[string]struct {
		status      string
		oldest, now int
		after       int
		free        bool
	}{
		"the first":                      {status: "", oldest: 1, now: 21, after: 1, free: true},
		"after a success":                {status: events.JobSuccess, oldest: 1, now: 21, after: 20, free: true},
		"after its batches have expired": {status: events.JobSuccess, oldest: 30, now: 31, after: 30, free: true},
		"while one runs":                 {status: "running", oldest: 1, now: 59},
		"soon after a failure":           {status: events.JobFailed, oldest: 1, now: 21},
		"long after a failure":           {status: events.JobFailed, oldest: 1, now: 30, after: 10, free: true},
	} {
		tenant := kept.Tenant{Oldest: at(c.oldest), Status: c.status, Window: kept.Window{After: at(10), UpTo: at(20)}}
		after, free := searchedUpTo(tenant, at(c.now).Time)
		if free != c.free || (free && after != at(c.after)) {
			t.Errorf("%s: got %v and %t, want %v and %t", name, after, free, at(c.after), c.free)
		}
	}
}

func TestPartsHoldEveryValueOnce(t *testing.T) {
	var lines strings.Builder
	for n := range valuesAtOnce + 1 {
		fmt.Fprintf(&lines, "host-%d.example\n", n)
	}
	parts := slices.Collect(partsOf(lines.String()))
	if len(parts) != 2 || len(parts[0]) != valuesAtOnce || len(parts[1]) != 1 {
		t.Fatalf("got %d parts, want a full one and one more value", len(parts))
	}
	if last, want := parts[1][0].Text, fmt.Sprintf("host-%d.example", valuesAtOnce); last != want {
		t.Errorf("the last value is %s, want %s", last, want)
	}
}
