package sigma

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/custody/custody/internal/detection/rules/facts"
	"github.com/custody/custody/internal/platform/truncate"
)

// Matches reports whether any object satisfies the rule. It agrees with [Rule.Judge], and explains nothing.
func (r *Rule) Matches(events *Events) bool {
	seen := events.inLogsource(r)
	return !seen.empty() && !r.hits(events, seen).empty()
}

func (r *Rule) hits(events *Events, seen bitset) bitset {
	if len(events.partial) > 0 {
		return r.guardedCondition().filter(events, seen)
	}
	return r.condition.filter(events, seen)
}

// Judge returns a detail for each selection, then one for the condition.
// A detail lists only objects that satisfy the whole condition.
func (r *Rule) Judge(events *Events) facts.Verdict {
	seen := events.inLogsource(r)
	hits := r.hits(events, seen)
	var details []facts.Detail
	for _, s := range r.selections {
		details = append(details, s.detail(events, seen, hits))
	}
	ids := events.objects(hits)
	whole := facts.Detail{Condition: truncate.Runes(r.conditionText, 300), Matched: len(ids) > 0, ObjectIDs: facts.IDs(ids)}
	switch {
	case whole.Matched:
		whole.Message = fmt.Sprintf("%s matches %s", r.titleAndAuthor(), countObjects(ids))
	case seen.empty():
		whole.Message = "no object is of the rule's logsource, which admits " + r.describeLogsource()
	case len(events.partial) > 0 && !r.condition.filter(events, seen).empty():
		whole.Message = "the condition rests on a field that this Security 4688 event lacks"
	default:
		whole.Message = "no object satisfies the condition, of " + countObjects(events.objects(seen)) + " looked at"
	}
	return facts.Verdict{Matched: whole.Matched, Details: append(details, whole), ObjectIDs: whole.ObjectIDs}
}

func (r *Rule) titleAndAuthor() string {
	credit := truncate.Runes(cmp.Or(r.title, "the rule"), 300)
	if r.author != "" {
		credit += fmt.Sprintf(" (author: %.1000s)", r.author)
	}
	return credit
}

func (r *Rule) describeLogsource() string {
	kind, runsOn := typeOfCategory(r.logsource.Category), platformOfProduct(r.logsource.Product)
	switch {
	case kind == "":
		return logEvent + " objects only: it names no category that is mapped to STIX"
	case runsOn == windows:
		return logEvent + " objects, and " + kind + " objects without a Unix path"
	case runsOn == unix:
		return logEvent + " objects, and " + kind + " objects without a Windows path"
	}
	return logEvent + " and " + kind + " objects"
}

func (s *selection) detail(events *Events, seen, hits bitset) facts.Detail {
	detail := facts.Detail{Condition: truncate.Runes(s.name, 300)}
	found := s.filter(events, seen)
	switch {
	case seen.empty():
		detail.Message = "there is no object to look at"
	case found.empty():
		detail.Message = s.explainMiss(events, seen)
	default:
		contributing := found.clone().intersect(hits)
		example := contributing.first()
		if example < 0 {
			example = found.first()
		}
		detail.Matched, detail.ObjectIDs = true, facts.IDs(events.objects(contributing))
		detail.Message = fmt.Sprintf("matches %s; %s", countObjects(events.objects(found)), s.explainMatch(events, example))
	}
	return detail
}

// explainMatch quotes the fields by which one event satisfies the selection.
func (s *selection) explainMatch(events *Events, event int) string {
	only := newBitset(len(events.ids))
	only.set(event)
	var reasons []string
	for _, branch := range s.branches {
		if slices.ContainsFunc(branch, func(c clause) bool { return c.filter(events, only).empty() }) {
			continue
		}
		const shown = 5
		for _, c := range branch[:min(len(branch), shown)] {
			reasons = append(reasons, c.written+c.describeValue(events, event))
		}
		break
	}
	return fmt.Sprintf("%.100s satisfies %s", events.ids[event], strings.Join(reasons, " and "))
}

// explainMiss names the event that fails the fewest clauses of some branch, and the first clause that it fails.
func (s *selection) explainMiss(events *Events, seen bitset) string {
	var closest struct {
		event, failures int
		clause          *clause
	}
	failures := make([]int, len(events.ids))
	firstFailed := make([]*clause, len(events.ids))
	for _, branch := range s.branches {
		clear(failures)
		for i, c := range slices.Backward(branch) {
			for event := range (not{c}).filter(events, seen).all() {
				failures[event]++
				firstFailed[event] = &branch[i]
			}
		}
		for event := range seen.all() {
			if closest.clause == nil || failures[event] < closest.failures {
				closest.event, closest.failures, closest.clause = event, failures[event], firstFailed[event]
			}
		}
	}
	return fmt.Sprintf("matches no object; the closest, %.100s, fails %s%s",
		events.ids[closest.event], closest.clause.written, closest.clause.describeValue(events, closest.event))
}

// describeValue says what an event has in the clause's field.
func (c clause) describeValue(events *Events, event int) string {
	if c.field == anyField {
		return ""
	}
	switch values := events.column(c.field).cellsOf(event); len(values) {
	case 0:
		return " (it has no value there)"
	case 1:
		return " (it has " + quote(values[0].text) + ")"
	default:
		return fmt.Sprintf(" (it has %s and %d more)", quote(values[0].text), len(values)-1)
	}
}

// objects returns the ids behind events, each once.
func (e *Events) objects(events bitset) (ids []string) {
	for event := range events.all() {
		ids = append(ids, e.ids[event])
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func countObjects(ids []string) string {
	if len(ids) == 1 {
		return "1 object"
	}
	return fmt.Sprintf("%d objects", len(ids))
}
