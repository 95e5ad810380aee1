package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/custody/custody/internal/intel/value"

	"github.com/custody/custody/internal/intel/stix"
)

// advice is a recommendation: what to do, to which things, and how. The zero value is none.
type advice struct{ action, things, how string }

func (a advice) markdown() string {
	if a.things == "" {
		return sentences(strong(a.action+"."), a.how)
	}
	return sentences(strong(a.action+":"), a.things+".", a.how)
}

// advise returns what follows from the evidence, most urgent first.
func (w writer) advise() []advice {
	all := append(w.onIndicators(), w.patch(), w.mitigate(), w.detect(),
		w.onEach("Check that endpoint protection detects", "malware", ""),
		w.onEach("Look for unexpected use of", "tool", "A tool can have legitimate uses."),
		w.lookUp())
	return filter(all, func(a advice) bool { return a.action != "" })
}

func (w writer) recommendations() string {
	points := make([]string, len(w.advice))
	for i, a := range w.advice {
		points[i] = fmt.Sprintf("%d. %s", i+1, a.markdown())
	}
	if text := paragraphs(strings.Join(points, "\n"), w.nextSteps()); text != "" {
		return text
	}
	return "The evidence in this report supports no specific action. Collect indicators, samples or logs before acting on it."
}

// onIndicators advises blocking only for a value that is live, and more than suggested.
func (w writer) onIndicators() []advice {
	var block, ranges, patterns, review, unjudged, expired, withdrawn, revoked []criterion
	for _, c := range w.criteria {
		_, isRange := c.value.Prefix()
		switch e := c.indicator; {
		case c.dormant == value.Revoked:
			revoked = append(revoked, c)
		case c.dormant == value.Expired:
			expired = append(expired, c)
		case c.dormant == value.Withdrawn:
			withdrawn = append(withdrawn, c)
		case c.dormant != "" && c.dormant != value.Unproven:
		case c.dormant == value.Unproven, slices.Equal(e.words("indicator_types"), []string{"unknown"}):
			unjudged = append(unjudged, c)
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
	var points []advice
	for _, g := range byKind(block) {
		points = append(points, w.onCriteria("Block and hunt for", g.members, control(g.members[0].value.Kind)))
	}
	current := map[string]bool{}
	for _, text := range texts(filter(w.criteria, func(c criterion) bool { return c.indicator.lapsed == "" })) {
		current[text] = true
	}
	unrenewed := func(c criterion) bool { return !current[c.text()] }
	return append(points,
		w.onCriteria("Monitor", ranges, "A range can hold unrelated hosts, so review the traffic before blocking it."),
		w.onCriteria("Deploy", patterns, "The STIX form of this report has each pattern in full."),
		w.onCriteria("Review and hunt for", review, "The link to this investigation is only suggested, so confirm it before blocking."),
		w.onCriteria("Find out more about", unjudged, "Nothing shows it to be malicious, so there is no ground for a block."),
		w.onCriteria("Search past logs for", filter(expired, unrenewed), "An expired indicator is no ground for a new block."),
		w.onCriteria("Review any block of", filter(withdrawn, unrenewed), "An indicator that its sources have dropped is no ground for one."),
		w.onCriteria("Stop relying on", filter(revoked, unrenewed), "A revoked indicator has been withdrawn by its producer."),
	)
}

// onCriteria applies an action to criteria, which a strategic report only counts.
func (w writer) onCriteria(action string, criteria []criterion, how string) advice {
	if len(criteria) == 0 {
		return advice{}
	}
	a := advice{action: action + " " + countCriteria(criteria), how: how}
	if w.kind != Strategic {
		a.things = listAtMost(texts(criteria), w.detailLimits.names, verbatim)
	}
	return a
}

func control(kind value.Kind) string {
	const age = " Check first for a change of owner."
	switch kind {
	case value.Domain:
		return "Block at the resolver and the web proxy, and search their logs for earlier contact." + age
	case value.IP:
		return "Block at the firewall, and search flow logs for earlier contact." + age
	case value.URL:
		return "Block at the web proxy, and search its logs for earlier requests."
	case value.Email:
		return "Block at the mail gateway, and search mailboxes for earlier messages."
	default:
		return "Add to endpoint block lists, and sweep hosts for a match."
	}
}

// inForce returns the entries of some types that have not lapsed.
func (w writer) inForce(kinds ...string) []*entry {
	return filter(w.of(kinds...), func(e *entry) bool { return e.lapsed == "" })
}

// onEach applies an action to the entries of a type.
func (w writer) onEach(action, kind, how string) advice {
	switch all := w.inForce(kind); len(all) {
	case 0:
		return advice{}
	case 1:
		return advice{action: action + " " + all[0].cited(), how: how}
	default:
		return advice{action + " " + count(len(all), noun(kind)), listAtMost(all, w.detailLimits.names, (*entry).cited), how}
	}
}

func (w writer) patch() advice {
	return w.onEach("Patch or mitigate", "vulnerability", "Start with any affected system that faces the internet.")
}

func (w writer) mitigate() advice {
	all := w.inForce("course-of-action")
	if len(all) == 0 {
		return advice{}
	}
	return advice{action: "Apply " + count(len(all), "mitigation"), things: listAtMost(all, w.detailLimits.names, func(e *entry) string {
		against := relatedBy(e.out, "mitigates")
		if len(against) == 1 {
			return e.cited() + " against " + against[0].name()
		}
		return e.cited() + prefixed(" against ", countByType(against))
	})}
}

func (w writer) detect() advice {
	busiest := w.busiestTactics()
	if len(busiest) == 0 || len(w.inForce("attack-pattern")) <= w.detailLimits.names {
		return w.onEach("Check that you can detect", "attack-pattern", "")
	}
	a := advice{
		action: "Check detection coverage for " + listAtMost(busiest, 3, func(t tactic) string { return plain(spaced(t.key)) }),
		how:    agree(len(busiest), "This tactic has", "These tactics have") + " the most techniques in the evidence.",
	}
	if w.kind != Strategic {
		for _, t := range busiest {
			a.how += "\n    - " + plain(capital(spaced(t.key))) + ": " + listAtMost(t.members, 4, (*entry).cited) + "."
		}
	}
	return a
}

func (w writer) lookUp() advice {
	values := w.bareValues()
	if len(values) == 0 || w.kind == Strategic {
		return advice{}
	}
	return advice{
		"Assess " + count(len(values), "value") + " that no indicator covers",
		listAtMost(values, w.detailLimits.names, valueCode), "Do so before any blocking.",
	}
}

// nextSteps is what would close the gaps.
func (w writer) nextSteps() string {
	about := map[string]string{}
	for _, h := range w.Hypotheses {
		about[h.ID] = "On “" + h.Title + "”:"
	}
	delete(about, "")
	var actions []string
	for _, g := range w.gaps {
		actions = append(actions, sentences(about[g.HypothesisID], g.SuggestedAction))
	}
	if len(w.criteria) == 0 && len(w.entries) > 0 {
		actions = append(actions, "Obtain current indicators: this report has none to block or hunt for.")
	}
	shown, rest := cut(distinct(actions), w.detailLimits.points)
	points := make([]string, len(shown))
	for i, action := range shown {
		points[i] = withFullStop(plain(action))
	}
	if rest > 0 {
		points = append(points, "And "+number(rest)+" more.")
	}
	return titled("What to check or collect next", bullets(points...))
}
