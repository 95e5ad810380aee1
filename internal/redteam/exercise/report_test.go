package exercise

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/custody/custody/internal/intel/attack"
)

var (
	queuedAt = time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)
	byRule   = Detection{Kind: ByRule, ID: "r1", Name: "Uname"}
	byAlert  = Detection{Kind: ByAlert, ID: "a1", Name: "the SIEM"}
)

func step(id, status string, detections ...Detection) Result {
	result := Result{TechniqueID: id, Status: status, DetectedBy: detections, ExecutedAt: queuedAt.Add(time.Second)}
	if t, known := attack.Find(id); known {
		result.Tactic = t.Tactics[0]
	}
	return result
}

func runOf(results ...Result) Run {
	for i := range results {
		results[i].ID = fmt.Sprint("result ", i)
	}
	return Run{
		ID: "run", ScenarioID: "scenario", ScenarioName: "Survey", Status: Completed, TriggeredBy: "manual",
		TechniqueIDs: techniqueIDs(results), Results: results, QueuedAt: queuedAt, ChangedAt: queuedAt.Add(time.Minute),
	}
}

// mixed has a result of every sort, and a last step that it never reached.
func mixed() Run {
	r := runOf(step("T1082", Detected, byRule), step("T1033", Detected, byRule, byAlert),
		step("T1057", Success), step("T1016", Blocked),
		step("T1566.002", Partial), step("T9999", Errored), step("T1105", DryRun))
	r.Status, r.TechniqueIDs = Killed, append(r.TechniqueIDs, "T1124")
	return r
}

func TestScoreAndRiskRestOnTheStepsThatRan(t *testing.T) {
	gap, caught := step("T1082", Success), step("T1033", Detected, byRule)
	for want, r := range map[string]Run{
		"unknown":       runOf(step("T1082", DryRun), step("T1033", Errored)),
		"low 100":       runOf(caught, step("T1016", Blocked)),
		"unknown 100":   runOf(caught, step("T1016", Blocked), step("T1105", DryRun)),
		"medium 50":     runOf(gap, caught),
		"medium 0":      runOf(step("T1566.002", Partial)),
		"high 33.3":     runOf(gap, step("T1057", Success), caught),
		"critical 66.7": runOf(step("T1552.001", Success), caught, step("T1016", Blocked)),
	} {
		s := r.Summary()
		got := s.RiskRating
		if s.CoverageScore != nil {
			got += fmt.Sprint(" ", *s.CoverageScore)
		}
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestARunThatWasCutShortIsNeverOfLowRisk(t *testing.T) {
	killed := runOf(step("T1033", Detected, byRule))
	killed.Status, killed.TechniqueIDs = Killed, append(killed.TechniqueIDs, "T1124")
	failed := runOf(step("T1033", Detected, byRule), step("T1082", Errored))
	for _, r := range []Run{killed, failed} {
		if s := r.Summary(); s.Complete || s.RiskRating != "unknown" {
			t.Errorf("a run that is %s: complete is %t, and the risk %s", r.Status, s.Complete, s.RiskRating)
		}
	}
}

func TestTheSummaryAccountsForEveryStepOnce(t *testing.T) {
	s := mixed().Summary()
	if want := map[string]int{
		Success: 1, Partial: 1, Blocked: 1, Detected: 2, Errored: 1, DryRun: 1,
	}; !maps.Equal(s.Counts, want) || s.AlertConfirmed != 1 {
		t.Errorf("got %v and %d alerts", s.Counts, s.AlertConfirmed)
	}
	for id, opening := range map[string]string{
		"T1082": "Matched by a rule, with no alert", "T1033": "Confirmed by a reported alert",
		"T1057": "Undetected", "T1016": "Blocked",
		"T1566.002": "Ran only in part", "T9999": "Ended in an error", "T1105": "Not run, for want of authorisation",
		"T1124": "Never reached",
	} {
		about := slices.DeleteFunc(slices.Clone(s.KeyFindings), func(finding string) bool {
			return !strings.Contains(finding, id)
		})
		if len(about) != 1 || !strings.HasPrefix(about[0], opening) {
			t.Errorf("%s: got %q, want one that begins %q", id, about, opening)
		}
	}
	if !strings.Contains(s.Recommendations[0], "rule for T1057 (Process Discovery)") {
		t.Errorf("the gap does not come first in %q", s.Recommendations)
	}
}

func TestAQueuedRunClaimsNothing(t *testing.T) {
	s := Run{Status: Queued, TechniqueIDs: []string{"T9999"}}.Summary()
	want := []string{"No step ran, so this run says nothing about detection.", "No result yet: T9999."}
	if !slices.Equal(s.KeyFindings, want) || len(s.Recommendations) > 0 || len(s.Counts) != 6 {
		t.Errorf("got %+v", s)
	}
}

func TestCoverageIsByTactic(t *testing.T) {
	got := mixed().Coverage().Tactics
	if len(got["discovery"]) != 4 || got["discovery"]["T1057"] != Success || got["unknown"]["T9999"] != Errored {
		t.Errorf("got %v", got)
	}
}

func TestAGapIDOutlivesItsGaps(t *testing.T) {
	r, other := mixed(), mixed()
	before := r.Gaps()
	r.Results[2].Status, other.ID = Detected, "other"
	if after := r.Gaps(); before.GapCount != 1 || after.GapCount != 0 || after.GapID != before.GapID ||
		other.Gaps().GapID == before.GapID {
		t.Errorf("got %+v, then %+v", before, after)
	}
}

func TestTheLayerTellsFiveStandingsApart(t *testing.T) {
	standings := map[string]Standing{
		"Open":               {State: Open, Status: Success},
		"Regressed":          {State: Regressed, Status: Success},
		"Closed by a rule":   {State: Closed, Status: Detected, DetectedBy: []Detection{byRule}},
		"Closed by an alert": {State: Closed, Status: Detected, DetectedBy: []Detection{byRule, byAlert}},
		"Blocked":            {State: Closed, Status: Blocked},
	}
	colours := map[string]bool{}
	for label, standing := range standings {
		layer := Navigator([]Standing{standing})
		drawn := layer.Techniques[0]
		colours[drawn.Color] = true
		if !slices.Contains(layer.LegendItems, LayerLegendItem{label, drawn.Color}) ||
			!strings.HasPrefix(drawn.Comment, label+". ") ||
			!slices.Contains(drawn.Metadata, LayerMetadata{"state", standing.State}) {
			t.Errorf("%s is drawn as %+v", label, drawn)
		}
		for _, detection := range standing.DetectedBy {
			if !slices.Contains(drawn.Metadata, LayerMetadata{detection.Kind, detection.Name}) {
				t.Errorf("%s does not name %+v", label, detection)
			}
		}
	}
	if len(colours) != len(standings) {
		t.Errorf("the colours are %v", colours)
	}
}
