package report

import (
	"fmt"
	"strings"

	"github.com/custody/custody/internal/stix"
)

func (w writer) recommendations() string {
	var points []string
	for i, point := range filter(append(w.onIndicators(), w.patch(), w.mitigate(), w.detect(), w.watch(), w.lookUp()), func(s string) bool { return s != "" }) {
		points = append(points, fmt.Sprintf("%d. %s", i+1, point))
	}
	if text := paragraphs(strings.Join(points, "\n"), w.next()); text != "" {
		return text
	}
	return "The evidence in this report supports no specific action. Collect indicators, samples or logs before acting on it."
}

// onIndicators advises blocking only for a value that is current, malicious on its own, and more than suggested.
func (w writer) onIndicators() []string {
	var block, ranges, patterns, review, expired, revoked []clue
	for _, c := range w.clues {
		_, isRange := c.value.Prefix()
		switch e := c.indicator; {
		case e.benign(), e.time("valid_from").After(w.now):
		case e.lapsed == "revoked":
			revoked = append(revoked, c)
		case e.lapsed == "expired":
			expired = append(expired, c)
		case e.LinkType == stix.Suggested:
			review = append(review, c)
		case c.value.Kind == "":
			patterns = append(patterns, c)
		case isRange:
			ranges = append(ranges, c)
		default:
			block = append(block, c)
		}
	}
	var points []string
	for _, g := range byKind(block) {
		points = append(points, w.advise("Block and hunt for", g.members, control(g.members[0].value.Kind)))
	}
	current := map[string]bool{}
	for _, text := range texts(filter(w.clues, func(c clue) bool { return c.indicator.lapsed == "" })) {
		current[text] = true
	}
	unrenewed := func(c clue) bool { return !current[c.text()] }
	return append(points,
		w.advise("Monitor", ranges, "A range can hold unrelated hosts, so review the traffic before blocking it."),
		w.advise("Deploy", patterns, "The STIX form of this report has each pattern in full."),
		w.advise("Review, then hunt for,", review, "The link to this investigation is only suggested, so confirm it before blocking."),
		w.advise("Search past logs for", filter(expired, unrenewed), "An expired indicator is no ground for a new block."),
		w.advise("Stop relying on", filter(revoked, unrenewed), "A revoked indicator has been withdrawn by its producer."),
	)
}

// advise applies an action to clues, which a strategic report only counts.
func (w writer) advise(action string, clues []clue, how string) string {
	if len(clues) == 0 {
		return ""
	}
	var kinds []string
	for _, g := range byKind(clues) {
		kinds = append(kinds, count(len(texts(g.members)), g.key))
	}
	if w.kind == Strategic {
		return strong(action+" "+list(kinds)+".") + " " + how
	}
	return fmt.Sprintf("%s %s. %s", strong(action+" "+list(kinds)+":"), some(texts(clues), w.depth.names, verbatim), how)
}

func control(kind stix.Kind) string {
	const age = " Check first for a change of owner."
	switch kind {
	case stix.Domain:
		return "Block at the resolver and the web proxy, and search their logs for earlier contact." + age
	case stix.IP:
		return "Block at the firewall, and search flow logs for earlier contact." + age
	case stix.URL:
		return "Block at the web proxy, and search its logs for earlier requests."
	case stix.Email:
		return "Block at the mail gateway, and search mailboxes for earlier messages."
	default:
		return "Add to endpoint block lists, and sweep hosts for a match."
	}
}

// standing returns the entries of some types that are not revoked.
func (w writer) standing(kinds ...string) []*entry {
	return filter(w.of(kinds...), func(e *entry) bool { return e.lapsed == "" })
}

func (w writer) patch() string {
	all := w.standing("vulnerability")
	if len(all) == 0 {
		return ""
	}
	return fmt.Sprintf("%s %s. Start with any affected system that faces the internet.",
		strong("Patch or mitigate "+count(len(all), "vulnerability")+":"), some(all, w.depth.names, (*entry).cited))
}

func (w writer) mitigate() string {
	all := w.standing("course-of-action")
	if len(all) == 0 {
		return ""
	}
	return strong("Apply "+count(len(all), "mitigation")+" from the evidence:") + " " + some(all, w.depth.names, func(e *entry) string {
		switch against := others(e.out, "mitigates"); len(against) {
		case 0:
			return e.cited()
		case 1:
			return e.cited() + " against " + against[0].name()
		default:
			return e.cited() + " against " + census(against)
		}
	}) + "."
}

func (w writer) detect() string {
	all, busiest := w.standing("attack-pattern"), w.busiest()
	switch {
	case len(all) == 0:
		return ""
	case len(all) <= w.depth.names || len(busiest) == 0:
		return strong("Check that you can detect") + " " + some(all, w.depth.names, (*entry).cited) + "."
	}
	text := strong("Check detection first for "+some(busiest, 3, func(t tactic) string { return plain(spaced(t.key)) })+",") +
		" where the evidence has the most techniques."
	if w.kind == Strategic {
		return text
	}
	for _, t := range busiest {
		text += "\n    - " + plain(capital(spaced(t.key))) + ": " + some(t.members, 4, (*entry).cited) + "."
	}
	return text
}

func (w writer) watch() string {
	malware := stopped(prefixed(strong("Confirm that endpoint protection detects")+" ", some(w.standing("malware"), w.depth.names, (*entry).name)))
	tools := some(w.standing("tool"), w.depth.names, (*entry).name)
	if tools == "" {
		return malware
	}
	return sentences(malware, strong("Look for unexpected use of")+" "+tools+". A tool can have legitimate uses.")
}

func (w writer) lookUp() string {
	values := w.bareValues()
	if len(values) == 0 || w.kind == Strategic {
		return ""
	}
	return strong("Assess "+count(len(values), "other value")) + " in the evidence before any blocking: " + some(values, w.depth.names, valueCode) + "."
}

// next is what would close the gaps.
func (w writer) next() string {
	var actions []string
	for _, g := range w.gaps {
		actions = append(actions, g.SuggestedAction)
	}
	if len(w.clues) == 0 && len(w.entries) > 0 {
		actions = append(actions, "Obtain current indicators: this report has none to block or hunt for.")
	}
	shown, rest := cut(distinct(actions), w.depth.points)
	points := make([]string, len(shown))
	for i, action := range shown {
		points[i] = stopped(plain(action))
	}
	if rest > 0 {
		points = append(points, "And "+number(rest)+" more.")
	}
	return titled("What to collect next", bullets(points...))
}
