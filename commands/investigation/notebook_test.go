package investigation

import (
	"testing"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/platform/fault"
)

const hypothesisID = "0c7d1f52-3b1e-4c0a-8d44-6a9e2b7f5c01"

var putForward = events.HypothesisAdded{
	InvestigationID: id, HypothesisID: hypothesisID, Title: "Phishing", Status: Open, SourceReliability: "F", InformationCredibility: 6,
}

func TestARevisionRecordsOnlyWhatDiffers(t *testing.T) {
	i := given(created, putForward)
	same := HypothesisEdit{Title: new(" Phishing "), SourceReliability: new("f"), Tags: &[]string{}}
	when(i.Revise(owner, hypothesisID, same, nil)).then(t)

	same.Confidence = new(65)
	when(i.Revise(owner, hypothesisID, same, nil)).
		then(t, events.HypothesisUpdated{InvestigationID: id, HypothesisID: hypothesisID, InformationCredibility: new(2)})
}

func TestTheStreamPrevailsOverTheReadModelsOnWhatMayBeCited(t *testing.T) {
	cite := HypothesisEdit{Supporting: &[]string{object}}
	when(given(created, putForward, filed).Revise(owner, hypothesisID, cite, nil)).
		then(t, events.HypothesisUpdated{InvestigationID: id, HypothesisID: hypothesisID, Supporting: &[]string{object}})
	when(given(created, putForward, unfiled).Revise(owner, hypothesisID, cite, []string{object})).
		thenRefused(t, fault.KindInvalid, "supporting_evidence.0")
}

func TestUnfilingEndsACitationAndLeavesTheEarlierStateAlone(t *testing.T) {
	citing := putForward
	citing.Refuting = []string{object, "indicator--2"}
	before := given(created, citing)
	after := before.Evolve(events.Recorded{Event: unfiled})

	if h, _ := after.hypothesis(hypothesisID); len(h.Refuting) != 1 || h.Refuting[0] != "indicator--2" {
		t.Errorf("after the unfiling it cites %q", h.Refuting)
	}
	if h, _ := before.hypothesis(hypothesisID); len(h.Refuting) != 2 || h.Refuting[0] != object {
		t.Errorf("the cached state now cites %q", h.Refuting)
	}
}
