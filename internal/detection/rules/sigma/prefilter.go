package sigma

import (
	"maps"
	"math"
	"slices"

	"github.com/custody/custody/internal/detection/logs"
)

// maxLiteral is how much of a text is searched for. Its end is kept, since paths share their starts.
const maxLiteral = 24

// group is the rules of one logsource.
type group struct {
	logsource logs.Source
	record    *record
	members   []*member

	scanners map[string]*scanner
	// triggering are the scanners that can make a rule a candidate, and always the rules that need no literal.
	triggering []*scanner
	always     []*member
}

type member struct {
	position int
	rule     *Rule
	matches  check
	// candidateIn is the last record for which it was one.
	candidateIn uint64
}

// scanner finds the literals of a group's rules in one field.
type scanner struct {
	record *record
	field  *field
	byText map[string]*literal
	// literals are in the order of the automaton's texts.
	literals  []*literal
	automaton *automaton
	// found are the literals in the record numbered scanned.
	found   []*literal
	scanned uint64
}

// literal is a folded text without which some value of a rule cannot match.
type literal struct {
	length, uses int
	// triggers are the rules that are worth trying when it is found.
	triggers []*member
	foundIn  uint64
}

func (g *group) hasKeywords() bool { return g.scanners[anyField] != nil }

func (g *group) prepare() {
	if g.scanners != nil {
		return
	}
	g.scanners = map[string]*scanner{}
	for _, m := range g.members {
		m.matches = g.checkOf(m.rule.guardedCondition())
	}
	// Only now is it known how many rules share each literal.
	for _, m := range g.members {
		literals, cost := g.needs(m.rule.condition)
		if math.IsInf(cost, 1) {
			g.always = append(g.always, m)
		}
		for _, l := range literals {
			l.triggers = append(l.triggers, m)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(g.scanners)) {
		s := g.scanners[name]
		texts := slices.Sorted(maps.Keys(s.byText))
		for _, text := range texts {
			s.literals = append(s.literals, s.byText[text])
		}
		s.automaton, s.byText = newAutomaton(texts), nil
		if slices.ContainsFunc(s.literals, func(l *literal) bool { return len(l.triggers) > 0 }) {
			g.triggering = append(g.triggering, s)
		}
	}
}

func (g *group) scanner(field string) *scanner {
	if g.scanners[field] == nil {
		g.scanners[field] = &scanner{record: g.record, field: g.record.field(field), byText: map[string]*literal{}}
	}
	return g.scanners[field]
}

// literalOf returns the longest text that a matcher needs, or nil if it needs none.
func (s *scanner) literalOf(m matcher) *literal {
	var text string
	for _, other := range m.literals {
		if len(other) > len(text) {
			text = other
		}
	}
	if text == "" {
		return nil
	}
	text = text[max(len(text)-maxLiteral, 0):]
	if s.byText[text] == nil {
		s.byText[text] = &literal{length: len(text)}
	}
	return s.byText[text]
}

// needs returns literals of which every record that satisfies a query has one, and a guess at how often one does.
// If there is no such list, the cost is infinite. A text that is short, or that many rules use, is taken to be common.
func (g *group) needs(q query) (literals []*literal, cost float64) {
	none := math.Inf(1)
	switch q := q.(type) {
	case *selection:
		return g.needs(q.query)
	case allOf:
		cost = none
		for _, part := range q {
			if own, ownCost := g.needs(part); ownCost < cost {
				literals, cost = own, ownCost
			}
		}
		return literals, cost
	case anyOf:
		for _, part := range q {
			own, ownCost := g.needs(part)
			if math.IsInf(ownCost, 1) {
				return nil, none
			}
			literals, cost = append(literals, own...), cost+ownCost
		}
		return literals, cost
	case search:
		for _, m := range q.matchers {
			l := g.scanner(q.field).literalOf(m)
			if l == nil {
				return nil, none
			}
			literals, cost = append(literals, l), cost+float64(l.uses)/float64(l.length*l.length)
		}
		return literals, cost
	}
	return nil, none
}

// appendCandidates adds each rule that the record may match, once.
func (g *group) appendCandidates(candidates []*member) []*member {
	for _, s := range g.triggering {
		if len(s.field.cells) == 0 {
			continue
		}
		s.scan()
		for _, l := range s.found {
			for _, m := range l.triggers {
				if m.candidateIn != g.record.number {
					m.candidateIn, candidates = g.record.number, append(candidates, m)
				}
			}
		}
	}
	return append(candidates, g.always...)
}

// scan reads a record's field at most once, and not before something asks.
func (s *scanner) scan() {
	number := s.record.number
	if s.scanned == number {
		return
	}
	s.scanned, s.found = number, s.found[:0]
	if len(s.literals) == 0 {
		return
	}
	for i := range s.field.cells {
		s.automaton.find(s.field.cells[i].folded, func(text int32) {
			if l := s.literals[text]; l.foundIn != number {
				l.foundIn, s.found = number, append(s.found, l)
			}
		})
	}
}
