package sample

import (
	"errors"
	"reflect"
	"testing"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/platform/fault"
)

func given(t *testing.T, history ...events.Event) Analysis {
	t.Helper()
	var s Sample
	accepted := []events.Event{
		events.SampleAccepted{AnalysisID: "a", Priority: 3}, events.AnalysisRequested{AnalysisID: "a", JobID: "first"},
	}
	for _, event := range append(accepted, history...) {
		s = s.Evolve(events.Recorded{Event: event})
	}
	a, err := s.Analysis("a")
	if err != nil {
		t.Fatal(err)
	}
	return a
}

var held, released = events.SampleQuarantined{AnalysisID: "a"}, events.SampleReleased{AnalysisID: "a"}

func TestAReleaseAsksForAJobOnlyIfTheLastOneLeft(t *testing.T) {
	for name, c := range map[string]struct {
		a    Analysis
		want events.Event
	}{
		"its job goes on": {given(t, held), events.FilingRequested{AnalysisID: "a", JobID: "next"}},
		"its job has left": {
			given(t, held, events.AnalysisSuspended{AnalysisID: "a"}),
			events.AnalysisRequested{AnalysisID: "a", JobID: "next", Priority: 3},
		},
	} {
		if got, err := c.a.Release("next"); err != nil || !reflect.DeepEqual(got, []events.Event{released, c.want}) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
	if _, err := given(t, held, released).Release("next"); fault.KindOf(err) != fault.KindConflict {
		t.Errorf("a second release: %v", err)
	}
}

func TestASampleIsNeverRunUnderAHoldOrTwice(t *testing.T) {
	if _, err := given(t, held).StartDetonation("gvisor"); !errors.Is(err, ErrHeld) {
		t.Errorf("under a hold: %v", err)
	}
	if got, err := given(t, events.DetonationStarted{AnalysisID: "a"}).StartDetonation("gvisor"); err == nil {
		t.Errorf("a second start: %+v", got)
	}
	if got, err := given(t, held, released).StartDetonation("gvisor"); err != nil || len(got) != 1 {
		t.Errorf("after a release: %+v, %v", got, err)
	}
}

func TestTheSameTagChangesNothingUnlessItHasMoreRights(t *testing.T) {
	own, anywhere := events.Tag{
		InvestigationID: "i", LinkType: "confirmed", OnlyOwnOf: "ana",
	}, events.Tag{InvestigationID: "i", LinkType: "confirmed"}
	for _, c := range []struct {
		first, second events.Tag
		events        int
	}{
		{own, own, 0}, {anywhere, own, 0}, {own, anywhere, 2}, {own, events.Tag{InvestigationID: "i", OnlyOwnOf: "ana"}, 0},
		{anywhere, events.Tag{InvestigationID: "i", LinkType: "suggested", OnlyOwnOf: "bob"}, 0},
	} {
		if got, err := given(t, events.SampleTagged{AnalysisID: "a", Tag: c.first}).Tag(c.second, "job"); err != nil ||
			len(got) != c.events {
			t.Errorf("%+v, then %+v: %+v, %v", c.first, c.second, got, err)
		}
	}
}

func TestANameIsOnlyMetadata(t *testing.T) {
	for typed, want := range map[string]string{
		` C:\Users\o'neill\счёт.exe `: "счёт.exe", "../../etc/passwd": "passwd", "a\x00b\xff": `a\x00b\xff`, "dir/": "",
	} {
		if got := cleanName(typed); got != want {
			t.Errorf("%q became %q", typed, got)
		}
	}
}
