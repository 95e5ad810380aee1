package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/custody/custody/internal/casework/dossier"
)

// hypotheses returns what is settled first, and within that the most credible.
func (w writer) hypotheses() []dossier.Hypothesis {
	order := []string{"supported", "refuted", "inconclusive", "open"}
	return slices.SortedStableFunc(slices.Values(w.Hypotheses), func(a, b dossier.Hypothesis) int {
		return cmp.Or(cmp.Compare(slices.Index(order, a.Status), slices.Index(order, b.Status)),
			cmp.Compare(a.InformationCredibility, b.InformationCredibility))
	})
}

// verdict is the foremost hypothesis, for the summary.
func (w writer) verdict() string {
	all := w.hypotheses()
	if len(all) == 0 {
		return ""
	}
	h := all[0]
	text := fmt.Sprintf("The hypothesis “%s” %s (%s).", strong(plain(h.Title)), outcome(h), grade(h))
	if n := len(all) - 1; n > 0 {
		text += " " + number(n) + " more " + agree(n, "is", "are") + " weighed under Judgements."
	}
	return text
}

func outcome(h dossier.Hypothesis) string {
	switch h.Status {
	case "supported", "refuted", "inconclusive":
		return "is judged " + h.Status
	}
	return "is still open"
}

// grade spells out the Admiralty code.
func grade(h dossier.Hypothesis) string {
	reliability := map[string]string{
		"A": "completely reliable", "B": "usually reliable", "C": "fairly reliable", "D": "not usually reliable", "E": "unreliable",
	}[h.SourceReliability]
	credibility := map[int]string{
		1: "confirmed by other sources", 2: "probably true", 3: "possibly true", 4: "doubtful", 5: "improbable",
	}[h.InformationCredibility]
	return fmt.Sprintf("graded %s%d: %s and %s", plain(cmp.Or(h.SourceReliability, "F")), cmp.Or(h.InformationCredibility, 6),
		cmp.Or(prefixed("the source is ", reliability), "the source's reliability cannot be judged"),
		cmp.Or(prefixed("the information is ", credibility), "the information's truth cannot be judged"))
}

func (w writer) judgements() string {
	all := w.hypotheses()
	if len(all) == 0 {
		return "The analysts have recorded no hypothesis, so this report offers no judgement of its own."
	}
	shown, _ := cut(all, 5*w.detailLimits.points)
	var parts []string
	for _, h := range shown {
		supporting := cmp.Or(w.citedEvidence(h.Supporting), "none in this report")
		parts = append(parts, titled(plain(h.Title),
			fmt.Sprintf("%s, and %s.", strong("This "+outcome(h)), grade(h)),
			quoteReasoning(h.Description),
			bullets("Evidence for: "+supporting+".", withFullStop(prefixed("Evidence against: ", w.citedEvidence(h.Refuting)))),
		))
	}
	rest := listAtMost(all[len(shown):], w.detailLimits.names, func(h dossier.Hypothesis) string { return "“" + plain(h.Title) + "”" })
	return paragraphs(append(parts, titled("Other hypotheses", withFullStop(rest)))...)
}

// quoteReasoning gives an analyst's reasoning whole, as a part of it could say the opposite.
func quoteReasoning(text string) string {
	parts := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n\n")
	for i, part := range parts {
		parts[i] = plain(part)
	}
	return paragraphs(parts...)
}

// citedEvidence names the evidence with some ids. One that is not in the dossier leaves no trace.
func (w writer) citedEvidence(ids []string) string {
	filed := filter(distinct(ids), func(id string) bool { return w.byID[id] != nil })
	return listAtMost(filed, w.detailLimits.names, func(id string) string {
		e := w.byID[id]
		return e.name() + " (" + plain(sentences(e.lapsed, uncountedNoun(e.Type))) + ")"
	})
}
