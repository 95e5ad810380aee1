package report

import (
	"fmt"
	"slices"
	"strings"
)

// profiles gives each of the foremost entries of some types a paragraph and a list of its relations.
func (w writer) profiles(title string, kinds ...string) string {
	all := w.of(kinds...)
	shown, _ := cut(all, w.detailLimits.profiles)
	var parts []string
	for _, e := range shown {
		parts = append(parts, sentences(w.introduction(e), firstSentences(e.object.Text("description"), 2),
			w.traits(e)), bullets(w.relationSentences(e)...))
	}
	return titled(title, append(parts, w.remainder(all[len(shown):]))...)
}

// briefProfiles gives each of the foremost entries of some types one point of a list.
func (w writer) briefProfiles(title string, kinds ...string) string {
	all := w.of(kinds...)
	shown, _ := cut(all, w.detailLimits.profiles)
	var points []string
	for _, e := range shown {
		points = append(points, sentences(w.introduction(e), firstSentences(e.object.Text("description"), 1),
			sentences(w.relationSentences(e)...)))
	}
	return titled(title, bullets(points...), w.remainder(all[len(shown):]))
}

func (w writer) remainder(rest []*entry) string {
	return withFullStop(prefixed("Also in the evidence: ", listAtMost(rest, 2*w.detailLimits.names, (*entry).name)))
}

// introduction says what an entry is and what else it is called.
func (w writer) introduction(e *entry) string {
	sorts, _ := cut(e.words("threat_actor_types", "malware_types", "tool_types", "infrastructure_types"), 4)
	if e.Type == "sample" {
		sorts = nil
	}
	what := []string{spaced(e.Type) + prefixed(": ", spaced(strings.Join(sorts, ", ")))}
	if id := e.catalogueID(); !strings.Contains(e.Label, id) {
		what = append(what, id)
	}
	return fmt.Sprintf("%s (%s)%s.", strong(e.name()), plain(join("; ", append(what, e.lapsed))),
		prefixed(", also known as ", listAtMost(e.aliases(), w.detailLimits.names, plain)))
}

// traits are an actor's motives, means and dates.
func (w writer) traits(e *entry) string {
	vocabulary := func(word string) string { return plain(spaced(word)) }
	trait := func(name string, word func(string) string, properties ...string) string {
		return withFullStop(prefixed(name+": ", listAtMost(e.words(properties...), w.detailLimits.names, word)))
	}
	seen := func(name, property string) string {
		if t := e.object.Time(property); !t.IsZero() {
			return name + " " + month(t) + "."
		}
		return ""
	}
	return sentences(
		trait("Motivation", vocabulary, "primary_motivation", "secondary_motivations"),
		trait("Goals", func(goal string) string { return strings.TrimSuffix(firstSentences(goal, 1), ".") }, "goals", "objective"),
		trait("Roles", vocabulary, "roles"),
		trait("Sophistication", vocabulary, "sophistication"),
		trait("Resources", vocabulary, "resource_level"),
		seen("First seen in", "first_seen"), seen("Last seen in", "last_seen"),
	)
}

// relationSentences returns a sentence for each verb and type that an entry is related by.
func (w writer) relationSentences(e *entry) []string {
	points := slices.Concat(w.relationPoints(e.out, active), w.relationPoints(e.in, passive))
	if e.sightings > 0 {
		points = append(points, "Seen in "+count(e.sightings, "sighting")+".")
	}
	return points
}

func (w writer) relationPoints(relations []relation, phrase func(verb string) string) (points []string) {
	verbs, _ := cut(groupBy(relations, func(t relation) string { return t.verb }), w.detailLimits.points)
	for _, verb := range verbs {
		kinds, _ := cut(byType(relatedBy(verb.members, verb.key)), w.detailLimits.points)
		for _, g := range kinds {
			points = append(points, plain(phrase(verb.key))+" "+w.mention(g)+".")
		}
	}
	return points
}

// mention names entries of one type. Techniques and indicators have tables of their own, so many are only counted.
func (w writer) mention(g group[*entry]) string {
	n := len(g.members)
	counted := plain(count(n, noun(g.key)))
	switch {
	case g.key == "indicator", g.key == "attack-pattern" && n > 3:
		return counted
	case n == 1:
		return "the " + plain(uncountedNoun(g.key)) + " " + g.members[0].name()
	}
	slices.SortFunc(g.members, byProminence)
	return counted + ": " + listAtMost(g.members, w.detailLimits.names, (*entry).name)
}

func active(verb string) string { return capital(spaced(verb)) }

// passive is how the target of a relationship puts it.
func passive(verb string) string {
	switch verb {
	case "uses", "indicates", "mitigates", "remediates", "compromises", "impersonates", "investigates":
		return capital(strings.TrimSuffix(verb, "s")) + "d by"
	case "targets", "exploits", "delivers", "downloads", "hosts", "owns", "detects":
		return capital(strings.TrimSuffix(verb, "s")) + "ed by"
	case "drops":
		return "Dropped by"
	case "controls":
		return "Controlled by"
	case "attributed-to":
		return "Held responsible for"
	case "authored-by":
		return "Author of"
	case "revoked-by":
		return "Replaces"
	case "related-to":
		return "Related to"
	}
	return "Linked, as the target of “" + spaced(verb) + "”, to"
}

// reporting names the reports of others that are in the evidence.
func (w writer) reporting() string {
	all := w.of("report")
	shown, _ := cut(all, w.detailLimits.profiles)
	var points []string
	for _, e := range shown {
		title := strong(e.name())
		if t := e.object.Time("published"); !t.IsZero() {
			title += " (" + date(t) + ")"
		}
		points = append(points, sentences(title+".", firstSentences(e.object.Text("description"), 2)))
	}
	return titled("Related reporting", bullets(points...), w.remainder(all[len(shown):]))
}
