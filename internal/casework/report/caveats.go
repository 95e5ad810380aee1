package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/custody/custody/internal/intel/stix"
)

func (w writer) caveats() string {
	shown, rest := cut(w.gaps, w.detailLimits.points)
	var points []string
	for _, g := range shown {
		points = append(points, sentences(strong(plain(capital(g.Severity)+" severity, "+g.Type+".")),
			withFullStop(plain(g.Description))))
	}
	if rest > 0 {
		points = append(points, "And "+number(rest)+" more, of no greater severity.")
	}
	gaps := cmp.Or(bullets(points...), "The automatic checks found no gap, which does not show that the evidence is complete.")
	var limits string
	if w.Withheld > 0 {
		limits = w.withheld() + " The findings take no account of " + agree(w.Withheld, "it.", "them.")
	}
	return paragraphs(gaps, sentences(w.origins(), w.suggestions()), limits, w.retracted())
}

func (w writer) retracted() string {
	if w.Retracted == 0 {
		return ""
	}
	return count(w.Retracted, "filed object") + agree(w.Retracted, " has been retracted, and is", " have been retracted, and are") +
		" left out of this report."
}

func (w writer) withheld() string {
	if w.Withheld == 0 {
		return ""
	}
	return count(w.Withheld, "further object") + agree(w.Withheld, " is", " are") +
		" withheld, being marked above this report's TLP or holding a value that is."
}

func (w writer) origins() string {
	groups := groupBy(w.entries, func(e *entry) string { return source(e.Origin) })
	if len(groups) == 1 {
		return "All of the evidence comes from " + groups[0].key + "."
	}
	slices.SortStableFunc(groups, func(a, b group[*entry]) int { return cmp.Compare(len(b.members), len(a.members)) })
	return withFullStop(prefixed("The evidence comes from ", listAtMost(groups, len(groups), func(g group[*entry]) string {
		return fmt.Sprintf("%s (%s)", g.key, count(len(g.members), "object"))
	})))
}

func source(origin stix.Origin) string {
	switch origin {
	case stix.Sandbox:
		return "sandbox analysis"
	case stix.Sensor:
		return "sensors"
	case stix.RedTeam:
		return "red team exercises rather than a real adversary"
	case stix.Platform:
		return "intelligence already held on the platform"
	case stix.External:
		return "external reporting"
	}
	return "sources that are not stated"
}

func (w writer) suggestions() string {
	if !slices.ContainsFunc(w.entries, func(e *entry) bool { return e.LinkType == stix.Suggested }) {
		return ""
	}
	return "A suggested link is a lead that no analyst has confirmed; the findings include such leads, and the evidence table marks each."
}
