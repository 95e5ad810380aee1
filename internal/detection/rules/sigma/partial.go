package sigma

import "slices"

// Security 4688 stands in for Sysmon's process creation, but lacks many of its fields, and some more on an older or
// less audited host. A filter on a field that is not there would exclude nothing. So a rule of that category matches
// such an event only where it would whatever the missing fields held.
const (
	processCreation = "process_creation"
	eventIDField    = "EventID"
)

func is4688(eventID []cell) bool { return len(eventID) > 0 && eventID[0].text == "4688" }

func hasText(values []cell) bool {
	return slices.ContainsFunc(values, func(c cell) bool { return c.text != "" })
}

// unknown holds where an event is a 4688, and a field is absent or empty.
type unknown struct{ field string }

func (u unknown) filter(events *Events, among bitset) bitset {
	found := make(bitset, len(among))
	for _, event := range events.partial {
		if among.has(event) && !hasText(events.column(u.field).cellsOf(event)) {
			found.set(event)
		}
	}
	return found
}

// guardedCondition is the rule's condition, with every test of an unknown field going against a match.
func (r *Rule) guardedCondition() query {
	if r.logsource.Category != processCreation {
		return r.condition
	}
	return guard(r.condition, false)
}

func guard(q query, negated bool) query {
	each := func(queries []query) (guarded []query) {
		for _, q := range queries {
			guarded = append(guarded, guard(q, negated))
		}
		return guarded
	}
	var missing query
	switch q := q.(type) {
	case *selection:
		return guard(q.query, negated)
	case allOf:
		return allOf(each(q))
	case anyOf:
		return anyOf(each(q))
	case not:
		return not{guard(q.query, !negated)}
	case search:
		if q.field == anyField {
			return q
		}
		missing = unknown{q.field}
	case null:
		missing = unknown(q)
	case exists:
		missing = unknown(q)
	case reference:
		missing = anyOf{unknown{q.field}, unknown{q.other}}
	}
	if negated {
		return anyOf{q, missing}
	}
	return allOf{q, not{missing}}
}
