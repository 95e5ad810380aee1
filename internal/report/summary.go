package report

import (
	"fmt"
	"strings"

	"github.com/custody/custody/internal/dossier"
	"github.com/custody/custody/internal/stix"
)

func (w writer) summary() string {
	opening := sentences(gist(w.Description, 4), w.start())
	standing := sentences(w.contents(), w.period(), w.firmness(), w.reservations())
	if w.kind == Strategic {
		return paragraphs(w.verdict(), w.subject(), opening, standing)
	}
	return paragraphs(opening, w.subject(), w.verdict(), standing)
}

// start says what the investigation began with, and what that led to.
func (w writer) start() string {
	if len(w.Seeds) == 0 {
		return ""
	}
	var matched, indicated []*entry
	unmatched := 0
	for _, seed := range w.Seeds {
		if matched = append(matched, w.matched[seed.ID]...); len(w.matched[seed.ID]) == 0 {
			unmatched++
		}
	}
	matched = distinct(matched)
	for _, e := range matched {
		indicated = append(indicated, others(e.out, "indicates")...)
	}
	opening := "The investigation started from " + some(w.Seeds, w.depth.names, seedText)
	if len(matched) == 0 {
		return opening + ", for which this report records no match."
	}
	text := fmt.Sprintf("%s, which matched %s.", opening, census(matched))
	if len(indicated) > 0 {
		text += " That points to " + some(distinct(indicated), w.depth.names, func(e *entry) string { return strong(e.name()) }) + "."
	}
	if unmatched > 0 {
		text += " This report records no match for " + number(unmatched) + " of the starting points."
	}
	return text
}

func seedText(seed dossier.Seed) string {
	if value := stix.ParseValue(seed.Value); value.Kind != "" && seed.Type != "name" {
		return valueCode(value)
	}
	return "“" + plain(seed.Value) + "”"
}

// subject introduces what is most prominent in the evidence.
func (w writer) subject() string {
	candidates := w.of("intrusion-set", "threat-actor", "campaign", "malware", "tool", "vulnerability", "infrastructure")
	if sought := filter(w.readable["attack-pattern"], func(e *entry) bool { return e.sought }); len(sought) > 0 {
		if len(candidates) == 0 || !candidates[0].sought {
			candidates = sought
		}
	}
	if len(candidates) == 0 {
		return ""
	}
	e := candidates[0]
	what := strings.TrimPrefix(noun(e.Type), "piece of ")
	text := fmt.Sprintf("The evidence centres on the %s %s.", sentences(e.lapsed, what), strong(e.name()))
	if len(candidates) > 1 && byProminence(e, candidates[1]) == 0 || !e.sought && len(candidates) > 1 {
		text = fmt.Sprintf("The evidence includes the %s %s.", sentences(e.lapsed, what), strong(e.name()))
	}
	return sentences(text, gist(e.object.Text("description"), 1),
		stopped(prefixed("It is recorded as using ", census(others(e.out, "uses")))),
		stopped(prefixed("It targets ", some(others(e.out, "targets"), w.depth.names, (*entry).name))),
		stopped(prefixed("It is attributed to ", some(others(e.out, "attributed-to"), w.depth.names, (*entry).name))),
		stopped(prefixed("It is used by ", some(others(e.in, "uses"), w.depth.names, (*entry).name))),
	)
}

func (w writer) contents() string {
	if len(w.entries) == 0 {
		if w.Withheld > 0 {
			return "No evidence can be shown at this report's TLP."
		}
		return "No evidence has been filed, so this report draws no conclusion from any."
	}
	things := filter(w.entries, func(e *entry) bool { return e.Type != "relationship" })
	if len(things) == 0 || len(things) == len(w.entries) {
		return "The report rests on " + census(w.entries) + "."
	}
	return fmt.Sprintf("The report rests on %s, with %s.", census(things), count(len(w.entries)-len(things), "relationship"))
}

func (w writer) period() string {
	switch first, last := w.span(); {
	case first.IsZero():
		return ""
	case date(first) == date(last):
		return "The only date that it gives for activity is " + date(first) + "."
	default:
		return fmt.Sprintf("The dates that it gives for activity run from %s to %s.", date(first), date(last))
	}
}

// firmness says how surely the evidence belongs to the investigation.
func (w writer) firmness() string {
	counts := map[stix.LinkType]int{}
	for _, e := range w.entries {
		counts[e.LinkType]++
	}
	var parts []string
	for _, link := range []struct {
		kind  stix.LinkType
		words string
	}{{stix.Confirmed, "confirmed as relevant"}, {stix.Inferred, "inferred to be relevant"}, {stix.Suggested, "only suggested as relevant"}} {
		switch n := counts[link.kind]; {
		case n == 0:
		case n == len(w.entries):
			return agree(n, "That object is ", "All of it is ") + link.words + "."
		case len(parts) == 0:
			parts = append(parts, number(n)+agree(n, " is ", " are ")+link.words)
		default:
			parts = append(parts, number(n)+agree(n, " is ", " are ")+strings.TrimSuffix(strings.TrimSuffix(link.words, " as relevant"), " to be relevant"))
		}
	}
	return stopped(prefixed("Of these "+count(len(w.entries), "object")+", ", list(parts)))
}

func (w writer) reservations() string {
	var gaps string
	if n := len(w.gaps); n > 0 {
		gaps = count(n, "gap") + " in the evidence " + agree(n, "is", "are") + " still open."
	}
	return sentences(gaps, w.withheld())
}
