package exercise

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/custody/custody/internal/intel/stix/author"
)

// Summary is the executive summary of a run's report.
type Summary struct {
	RunID           string         `json:"run_id"`
	ScenarioName    string         `json:"scenario_name"`
	Status          string         `json:"status"`
	Complete        bool           `json:"complete" doc:"False if a step was refused, failed or never taken. The score then says nothing of those steps"`
	Counts          map[string]int `json:"counts" doc:"The number of results of each status"`
	CoverageScore   *float64       `json:"coverage_score" doc:"Detected and blocked steps as a percentage of those that ran, or null when none did"`
	AlertConfirmed  int            `json:"alert_confirmed" doc:"The number of results for which an alert was reported"`
	RiskRating      string         `json:"risk_rating" enum:"critical,high,medium,low,unknown"`
	KeyFindings     []string       `json:"key_findings"`
	Recommendations []string       `json:"recommendations"`
}

// AttackCoverage lays a run's results out as the ATT&CK matrix.
type AttackCoverage struct {
	Tactics map[string]map[string]string `json:"tactics" doc:"The status of each technique, by tactic"`
}

// GapSummary lists the steps of a run that nothing detected.
type GapSummary struct {
	GapID                  string   `json:"gap_id"`
	GapCount               int      `json:"gap_count"`
	UndetectedTechniqueIDs []string `json:"undetected_technique_ids"`
	IsCritical             bool     `json:"is_critical" doc:"Whether a gap is in credential access or initial access"`
}

func statuses() []string { return []string{Success, Partial, Blocked, Detected, Errored, DryRun} }

// Counts returns the number of results of each status, zeros included.
func (r Run) Counts() map[string]int {
	counts := map[string]int{}
	for _, status := range statuses() {
		counts[status] = len(r.withStatus(status))
	}
	return counts
}

// Summary says what the run showed, and what to do about it.
func (r Run) Summary() Summary {
	s := Summary{
		RunID: r.ID, ScenarioName: r.ScenarioName, Status: r.Status, Complete: r.Complete(), Counts: r.Counts(),
		CoverageScore: r.score(), AlertConfirmed: len(r.where(Result.alerted)), RiskRating: r.risk(),
	}
	s.KeyFindings, s.Recommendations = r.advice()
	return s
}

// score is rounded to one decimal.
func (r Run) score() *float64 {
	ran := len(r.where(Result.ran))
	if ran == 0 {
		return nil
	}
	return new(math.Round(1000*float64(len(r.withStatus(Detected, Blocked)))/float64(ran)) / 10)
}

// risk rates the steps that ran. Only a gap can make it high, since a partial step proves nothing either way.
// Only a complete run can make it low.
func (r Run) risk() string {
	score, gaps := r.score(), r.Gaps()
	switch {
	case score == nil:
		return "unknown"
	case gaps.IsCritical:
		return "critical"
	case gaps.GapCount > 0 && *score < 50:
		return "high"
	case *score < 100:
		return "medium"
	case !r.Complete():
		return "unknown"
	}
	return "low"
}

// Coverage returns the status of each result. A technique with no tactic stands under "unknown".
func (r Run) Coverage() AttackCoverage {
	tactics := map[string]map[string]string{}
	for _, result := range r.Results {
		tactic := cmp.Or(result.Tactic, "unknown")
		if tactics[tactic] == nil {
			tactics[tactic] = map[string]string{}
		}
		tactics[tactic][result.TechniqueID] = result.Status
	}
	return AttackCoverage{Tactics: tactics}
}

// Gaps returns the undetected techniques in the order of the steps. The id stays as the gaps close.
func (r Run) Gaps() GapSummary {
	undetected := r.withStatus(Success)
	return GapSummary{
		GapID: strings.TrimPrefix(r.noteID(), "note--"), GapCount: len(undetected),
		UndetectedTechniqueIDs: techniqueIDs(undetected), IsCritical: slices.ContainsFunc(undetected, Result.critical),
	}
}

func (r Run) noteID() string { return author.ID("note", "gap", r.ID) }

func (r Run) where(keep func(Result) bool) (kept []Result) {
	for _, result := range r.Results {
		if keep(result) {
			kept = append(kept, result)
		}
	}
	return kept
}

func (r Run) withStatus(statuses ...string) []Result {
	return r.where(func(result Result) bool { return slices.Contains(statuses, result.Status) })
}

func techniqueIDs(results []Result) []string {
	ids := make([]string, len(results))
	for i, result := range results {
		ids[i] = result.TechniqueID
	}
	return ids
}

// ran reports whether the step put detection to the test.
func (r Result) ran() bool { return r.Status != DryRun && r.Status != Errored }

func (r Result) critical() bool {
	return r.Tactic == "credential-access" || r.Tactic == "initial-access"
}

func (r Result) alerted() bool { return len(detectors(r.DetectedBy, ByAlert)) > 0 }

// detectors names the rules, or the sources of the alerts, once each.
func detectors(detections []Detection, kind string) (names []string) {
	for _, detection := range detections {
		if name := cmp.Or(detection.Name, detection.ID); detection.Kind == kind && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
