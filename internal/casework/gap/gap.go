// Package gap says what an investigation's evidence lacks.
//
// It is a pure function of a dossier and a time: the same two give the same gaps in the same order.
// A rule gives at most one gap, or one for each hypothesis, however large the investigation.
package gap

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/custody/custody/internal/casework/dossier"
)

// Gap is one thing that is missing, and what to do about it.
type Gap struct {
	RuleID, Type, Severity       string
	Description, SuggestedAction string
	// HypothesisID is empty where the gap is the whole investigation's.
	HypothesisID string
	// AffectedNodes holds up to [MaxAffected] ids. The description counts them all.
	AffectedNodes []string
}

// MaxAffected is the most nodes that a gap lists.
const MaxAffected = 1000

// The types of gap, which are also the stages of a detection.
const (
	Corroboration = "corroboration"
	Attribution   = "attribution"
	Temporal      = "temporal"
	Coverage      = "coverage"
)

// The severities.
const (
	High   = "high"
	Medium = "medium"
	Low    = "low"
)

// rule is one check. What it finds needs no RuleID, Type or Severity: those are the rule's.
type rule struct {
	id, kind, severity string
	find               func(*review) []Gap
}

func rules() []rule { return slices.Concat(hypothesisRules(), claimRules(), evidenceRules()) }

// Stage is what the rules of one type found.
type Stage struct {
	Type string
	Gaps []Gap
	// Progress is the share of the stages that are done, this one included.
	Progress float64
}

// Stages runs the rules, one type at a time.
func Stages(d dossier.Dossier, now time.Time) iter.Seq[Stage] {
	return func(yield func(Stage) bool) {
		r, types := newReview(d, now), []string{Corroboration, Attribution, Temporal, Coverage}
		for i, kind := range types {
			stage := Stage{Type: kind, Progress: float64(i+1) / float64(len(types))}
			for _, rule := range rules() {
				if rule.kind == kind {
					stage.Gaps = append(stage.Gaps, rule.apply(r)...)
				}
			}
			Sort(stage.Gaps)
			if !yield(stage) {
				return
			}
		}
	}
}

func (rule rule) apply(r *review) []Gap {
	gaps := rule.find(r)
	for i := range gaps {
		g := &gaps[i]
		g.RuleID, g.Type, g.Severity = rule.id, rule.kind, rule.severity
		g.AffectedNodes = g.AffectedNodes[:min(len(g.AffectedNodes), MaxAffected)]
	}
	return gaps
}

// Find returns every gap, most severe first.
func Find(d dossier.Dossier, now time.Time) (gaps []Gap) {
	for stage := range Stages(d, now) {
		gaps = append(gaps, stage.Gaps...)
	}
	Sort(gaps)
	return gaps
}

// Sort puts the most severe first, and leaves equals in their order.
func Sort(gaps []Gap) {
	severities := []string{High, Medium, Low}
	slices.SortStableFunc(gaps, func(a, b Gap) int {
		return cmp.Compare(slices.Index(severities, a.Severity), slices.Index(severities, b.Severity))
	})
}
