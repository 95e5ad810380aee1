package report

import (
	"fmt"
	"strings"

	"github.com/custody/custody/internal/intel/value"

	"github.com/custody/custody/internal/casework/dossier"
	"github.com/custody/custody/internal/intel/stix"
)

func (w writer) summary() string {
	opening := sentences(firstSentences(w.Description, 4), w.startingPoint())
	overview := sentences(w.contents(), w.linkCertainty(), w.period(), w.reservations())
	if w.kind == Strategic {
		return paragraphs(w.verdict(), w.subject(), w.priority(), opening, overview)
	}
	return paragraphs(opening, w.subject(), w.verdict(), w.priority(), overview)
}

// startingPoint says what the investigation began with, and what that led to.
func (w writer) startingPoint() string {
	if len(w.Seeds) == 0 {
		return ""
	}
	var matched, indicated []*entry
	unmatched := 0
	for _, seed := range w.Seeds {
		matched = append(matched, w.matched[seed.ID]...)
		if len(w.matched[seed.ID]) == 0 {
			unmatched++
		}
	}
	matched = distinct(matched)
	for _, e := range matched {
		indicated = append(indicated, relatedBy(e.out, "indicates")...)
	}
	opening := "The investigation started from " + listAtMost(w.Seeds, w.detailLimits.names, seedText)
	if len(matched) == 0 {
		return opening + ", for which this report records no match."
	}
	text := fmt.Sprintf("%s, which matched %s.", opening, countByType(matched))
	if len(indicated) > 0 {
		text += " That points to " +
			listAtMost(distinct(indicated), w.detailLimits.names, func(e *entry) string { return strong(e.name()) }) + "."
	}
	if unmatched > 0 {
		text += " This report records no match for " + number(unmatched) + " of the starting points."
	}
	return text
}

func seedText(seed dossier.Seed) string {
	if v := value.Parse(seed.Value); v.Kind != "" && seed.Type != "name" {
		return valueCode(v)
	}
	return "“" + plain(seed.Value) + "”"
}

// focus returns what the analyst looked for or was led to, or else the foremost entry of the foremost type.
func (w writer) focus() (focus *entry) {
	for _, kind := range []string{
		"intrusion-set", "threat-actor", "campaign", "malware", "vulnerability", "tool", "infrastructure", "attack-pattern",
	} {
		switch entries := w.readable[kind]; {
		case len(entries) == 0:
		case entries[0].fromSeed:
			return entries[0]
		case focus == nil:
			focus = entries[0]
		}
	}
	return focus
}

func (w writer) subject() string {
	e := w.focus()
	if e == nil {
		return ""
	}
	verb := "includes"
	if e.fromSeed {
		verb = "centres on"
	}
	about := firstSentences(e.object.Text("description"), 2)
	// A description of a few words is a caption, which tells a reader nothing.
	if strings.Count(about, " ") < 4 {
		about = withFullStop(prefixed("It is also known as ", listAtMost(e.aliases(), w.detailLimits.names, plain)))
	}
	return sentences(
		fmt.Sprintf("The evidence %s the %s %s.", verb, sentences(e.lapsed, uncountedNoun(e.Type)), strong(e.name())), about,
		withFullStop(prefixed("The evidence here shows it using ", countByType(relatedBy(e.out, "uses")))),
		withFullStop(prefixed("It targets ", listAtMost(relatedBy(e.out, "targets"), w.detailLimits.names, (*entry).name))),
		withFullStop(prefixed("It is attributed to ",
			listAtMost(relatedBy(e.out, "attributed-to"), w.detailLimits.names, (*entry).name))),
		withFullStop(prefixed("It is used by ", listAtMost(relatedBy(e.in, "uses"), w.detailLimits.names, (*entry).name))),
	)
}

// priority repeats the first recommendations, for a reader who goes no further.
func (w writer) priority() string {
	var actions []string
	for _, a := range w.advice[:min(2, len(w.advice))] {
		actions = append(actions, a.action+".")
	}
	return prefixed(strong("What to do first.")+" ", sentences(actions...))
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
		return "The report rests on " + countByType(w.entries) + "."
	}
	return fmt.Sprintf("The report rests on %s, with %s.", countByType(things), count(len(w.entries)-len(things), "relationship"))
}

func (w writer) period() string {
	switch first, last := w.span(); {
	case first.IsZero():
		return ""
	case month(first) == month(last):
		return "The only dated activity is in " + month(first) + "."
	default:
		return fmt.Sprintf("Dated activity runs from %s to %s.", month(first), month(last))
	}
}

// linkCertainty says how surely the evidence belongs to the investigation.
func (w writer) linkCertainty() string {
	counts := map[stix.LinkType]int{}
	for _, e := range w.entries {
		counts[e.LinkType]++
	}
	var parts []string
	for _, link := range []struct {
		kind  stix.LinkType
		words string
	}{
		{stix.Confirmed, "confirmed as relevant"}, {stix.Inferred, "inferred to be relevant"},
		{stix.Suggested, "only suggested as relevant"},
	} {
		switch n := counts[link.kind]; {
		case n == 0:
		case n == len(w.entries):
			return agree(n, "That object is ", "All of it is ") + link.words + "."
		case len(parts) == 0:
			parts = append(parts, number(n)+agree(n, " is ", " are ")+link.words)
		default:
			parts = append(parts, number(n)+agree(n, " is ", " are ")+
				strings.TrimSuffix(strings.TrimSuffix(link.words, " as relevant"), " to be relevant"))
		}
	}
	return withFullStop(prefixed("Of these "+count(len(w.entries), "object")+", ", list(parts)))
}

func (w writer) reservations() string {
	var gaps string
	if n := len(w.gaps); n > 0 {
		gaps = count(n, "gap") + " in the evidence " + agree(n, "is", "are") + " still open."
	}
	return sentences(gaps, w.withheld())
}
