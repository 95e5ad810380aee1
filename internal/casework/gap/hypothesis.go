package gap

import (
	"fmt"
	"slices"

	"github.com/custody/custody/internal/casework/dossier"
)

const (
	supported = "supported"
	refuted   = "refuted"
)

func hypothesisRules() []rule {
	return []rule{
		{"no-evidence", Corroboration, High, eachHypothesis(noEvidence)},
		{"refuting-evidence", Corroboration, High, eachHypothesis(refutingEvidence)},
		{"cites-retracted", Corroboration, High, eachHypothesis(citesRetracted)},
		{"single-origin", Corroboration, Medium, eachHypothesis(singleOrigin)},
	}
}

// eachHypothesis makes a rule of a check that returns a hypothesis's gap, or nil.
func eachHypothesis(check func(*review, dossier.Hypothesis) *Gap) func(*review) []Gap {
	return func(r *review) (gaps []Gap) {
		for _, h := range r.Hypotheses {
			if g := check(r, h); g != nil {
				g.HypothesisID = h.ID
				gaps = append(gaps, *g)
			}
		}
		return gaps
	}
}

func noEvidence(r *review, h dossier.Hypothesis) *Gap {
	if len(r.filed(h.Supporting))+len(r.filed(h.Refuting)) > 0 {
		return nil
	}
	return &Gap{
		Description:     fmt.Sprintf("The hypothesis %s cites no evidence, for it or against it.", quote(h.Title)),
		SuggestedAction: "Cite the filed objects that support or refute it, or collect some.",
	}
}

func refutingEvidence(r *review, h dossier.Hypothesis) *Gap {
	against := r.filed(h.Refuting)
	if h.Status != supported || len(against) == 0 {
		return nil
	}
	return &Gap{
		Description:     fmt.Sprintf("The hypothesis %s is marked supported, but is refuted by %s.", quote(h.Title), against),
		SuggestedAction: "Explain the refuting evidence in a note, or mark the hypothesis inconclusive.",
		AffectedNodes:   against.ids(),
	}
}

func citesRetracted(r *review, h dossier.Hypothesis) *Gap {
	cited := slices.DeleteFunc(r.filed(slices.Concat(h.Supporting, h.Refuting)), func(n node) bool { return !r.byID[n.id].Retracted })
	if len(cited) == 0 {
		return nil
	}
	return &Gap{
		Description:     fmt.Sprintf("The hypothesis %s cites evidence that has been retracted: %s.", quote(h.Title), cited),
		SuggestedAction: "Judge it again without that evidence, and take out the citation.",
		AffectedNodes:   cited.ids(),
	}
}

func singleOrigin(r *review, h dossier.Hypothesis) *Gap {
	support := r.filed(h.Supporting)
	if h.Status != supported || len(support) == 0 {
		return nil
	}
	origin := r.byID[support[0].id].Origin
	if slices.ContainsFunc(support, func(n node) bool { return r.byID[n.id].Origin != origin }) {
		return nil
	}
	return &Gap{
		Description: fmt.Sprintf("The hypothesis %s is marked supported on evidence of one origin (%s): %s.",
			quote(h.Title), origin, support),
		SuggestedAction: "Corroborate it with evidence of another origin before relying on it.",
		AffectedNodes:   support.ids(),
	}
}
