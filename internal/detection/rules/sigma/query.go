package sigma

// query is any part of a detection. It is put to all events at once, one field at a time.
type query interface {
	// filter returns a new set: those among the given events that satisfy the query.
	filter(events *Events, among bitset) bitset
}

type allOf []query

func (all allOf) filter(events *Events, among bitset) bitset {
	found := among.clone()
	for _, q := range all {
		if found.empty() {
			break
		}
		found = q.filter(events, found)
	}
	return found
}

type anyOf []query

func (alternatives anyOf) filter(events *Events, among bitset) bitset {
	left := among.clone()
	for _, q := range alternatives {
		left.subtract(q.filter(events, left))
	}
	return among.clone().subtract(left)
}

type not struct{ query }

func (n not) filter(events *Events, among bitset) bitset {
	return among.clone().subtract(n.query.filter(events, among))
}

// null holds where a field is absent or null.
type null struct{ field string }

func (n null) filter(events *Events, among bitset) bitset {
	found := among.clone()
	column := events.column(n.field)
	for i := range column.cells {
		found.unset(column.cells[i].event)
	}
	for _, event := range column.objects {
		found.unset(event)
	}
	return found
}

// exists holds where a field is present, whatever its value.
type exists struct{ field string }

func (e exists) filter(events *Events, among bitset) bitset {
	found := not{null(e)}.filter(events, among)
	for _, event := range events.column(e.field).nulls {
		found.set(event)
	}
	return found.intersect(among)
}

// matcher tests one value.
type matcher struct {
	// literals are folded texts that every matching value contains. They only spare work.
	literals []string
	matches  func(*cell) bool
}

// search holds where any value of a field satisfies any matcher.
type search struct {
	field    string
	matchers []matcher
}

func (s search) filter(events *Events, among bitset) bitset {
	found := make(bitset, len(among))
	column := events.column(s.field)
	candidates := newBitset(len(column.cells))
	for _, m := range s.matchers {
		column.findCandidates(m.literals, candidates)
		for i := range candidates.all() {
			if c := &column.cells[i]; among.has(c.event) && !found.has(c.event) && m.matches(c) {
				found.set(c.event)
			}
		}
	}
	return found
}

// reference holds where a field compares well with another of the same event.
type reference struct {
	field, other string
	cased        bool
	compare      func(value, other string) bool
}

func (r reference) filter(events *Events, among bitset) bitset {
	found := make(bitset, len(among))
	values, others := events.column(r.field), events.column(r.other)
	for event := range among.all() {
		if r.holds(values.cellsOf(event), others.cellsOf(event)) {
			found.set(event)
		}
	}
	return found
}

func (r reference) holds(values, others []cell) bool {
	for _, value := range values {
		for _, other := range others {
			if r.compare(value.form(r.cased), other.form(r.cased)) {
				return true
			}
		}
	}
	return false
}
