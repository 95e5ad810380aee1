package queries

import (
	"slices"
	"testing"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/pack"
	"github.com/custody/custody/internal/casework/disclosure"
	"github.com/custody/custody/internal/intel/value"
)

func numbered(history ...events.Event) (all []numberedEvent) {
	for i, e := range history {
		all = append(all, numberedEvent{int64(i + 1), events.Recorded{Event: e}})
	}
	return all
}

func TestAnExtractHoldsNoKeyFromASourcesURL(t *testing.T) {
	keyed := events.SourceSettings{URL: "https://feed.example/list?key=hunter2"}
	plain := events.SourceSettings{URL: "https://feed.example/list"}
	var x extraction
	kept := x.withoutSecrets(numbered(
		events.SourceCreated{SourceSettings: keyed}, events.SourceUpdated{SourceSettings: plain}, events.SourceUpdated{SourceSettings: keyed},
	))
	if len(kept) != 1 || kept[0].sequence != 2 || x.leftOut.Secrets != 2 {
		t.Errorf("kept %v, and counted %+v", kept, x.leftOut)
	}
}

func TestAnAlertOnAnObjectBringsItsBatch(t *testing.T) {
	x := extraction{subject: "indicator--1"}
	b := x.backgroundOf(numbered(
		events.AlertOpened{AlertMatch: events.AlertMatch{AlertID: "a1", BatchID: "b1"}, IndicatorID: x.subject},
		events.AlertsMatched{Matches: []events.AlertMatch{{AlertID: "a2", BatchID: "b2"}}},
	))
	if !slices.Equal(b.batches, []string{"b1"}) {
		t.Errorf("it brings the batches %q", b.batches)
	}
}

func TestAValueThatOnlyHigherEventsTellOfIsWithheld(t *testing.T) {
	x := extraction{value: value.Parse("d41d8cd98f00b204e9800998ecf8427f"), leftOut: pack.LeftOut{AboveTLP: 2}}
	if scope, err := x.scope(t.Context(), 0); err != nil || scope.Value != disclosure.Withheld {
		t.Errorf("the scope is %+v: %v", scope, err)
	}
}
