package sigma

import "fmt"

// check is a query as it is put to the one record that an index is looking at.
type check func() bool

func (g *group) checkOf(q query) check {
	switch q := q.(type) {
	case *selection:
		return g.checkOf(q.query)
	case allOf:
		return g.checkUntil(false, q)
	case anyOf:
		return g.checkUntil(true, q)
	case not:
		inner := g.checkOf(q.query)
		return func() bool { return !inner() }
	case search:
		return g.checkOfSearch(q)
	case null:
		f := g.record.field(q.field)
		return func() bool { return len(f.cells) == 0 && !f.object }
	case exists:
		f := g.record.field(q.field)
		return func() bool { return f.present }
	case unknown:
		r, f := g.record, g.record.field(q.field)
		return func() bool { return r.partial && !hasText(f.cells) }
	case reference:
		f, other := g.record.field(q.field), g.record.field(q.other)
		return func() bool { return q.holds(f.cells, other.cells) }
	}
	panic(fmt.Sprintf("a query of type %T has no check", q))
}

// checkUntil gives the decisive answer as soon as one of the queries does, and otherwise the other.
func (g *group) checkUntil(decisive bool, queries []query) check {
	checks := make([]check, len(queries))
	for i, q := range queries {
		checks[i] = g.checkOf(q)
	}
	if len(checks) == 1 {
		return checks[0]
	}
	return func() bool {
		for _, holds := range checks {
			if holds() == decisive {
				return decisive
			}
		}
		return !decisive
	}
}

// checkOfSearch tries only the matchers whose literal the field has.
func (g *group) checkOfSearch(q search) check {
	s := g.scanner(q.field)
	literals := make([]*literal, len(q.matchers))
	for i, m := range q.matchers {
		if literals[i] = s.literalOf(m); literals[i] != nil {
			literals[i].uses++
		}
	}
	return func() bool {
		cells := s.field.cells
		if len(cells) == 0 {
			return false
		}
		s.scan()
		for i, l := range literals {
			if l != nil && l.foundIn != s.scanned {
				continue
			}
			for c := range cells {
				if q.matchers[i].matches(&cells[c]) {
					return true
				}
			}
		}
		return false
	}
}
