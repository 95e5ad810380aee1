package sigma

import (
	"errors"
	"fmt"
	"strings"
)

// maxSelectionRefs bounds how many selections a rule's conditions name, each pattern counting for all that it is tried on.
const maxSelectionRefs = 10_000

// conditionParser descends from the operator that binds least: or, and, not, x of, brackets.
type conditionParser struct {
	selections    []*selection
	tokens        []string
	selectionRefs int
}

func (p *conditionParser) parse(text string) (query, error) {
	if _, aggregation, found := strings.Cut(text, "|"); found {
		return nil, fmt.Errorf("aggregations (| %.40s) are not supported: a rule looks at one object at a time",
			strings.TrimSpace(aggregation))
	}
	p.tokens = strings.Fields(strings.NewReplacer("(", " ( ", ")", " ) ").Replace(text))
	q, err := p.or(0)
	if err == nil && len(p.tokens) > 0 {
		return nil, fmt.Errorf("%.80q stands where and, or or the end is due", p.tokens[0])
	}
	return q, err
}

func (p *conditionParser) accept(word string) bool {
	found := len(p.tokens) > 0 && strings.EqualFold(p.tokens[0], word)
	if found {
		p.tokens = p.tokens[1:]
	}
	return found
}

func (p *conditionParser) name() (string, error) {
	if len(p.tokens) == 0 || p.tokens[0] == ")" {
		return "", errors.New("the name of a selection is missing")
	}
	name := p.tokens[0]
	p.tokens = p.tokens[1:]
	return name, nil
}

func (p *conditionParser) joined(operator string, operand func(int) (query, error), depth int) (operands []query, _ error) {
	for more := true; more; more = p.accept(operator) {
		q, err := operand(depth)
		if err != nil {
			return nil, err
		}
		operands = append(operands, q)
	}
	return operands, nil
}

func (p *conditionParser) or(depth int) (query, error) {
	operands, err := p.joined("or", p.and, depth)
	return anyOf(operands), err
}

func (p *conditionParser) and(depth int) (query, error) {
	operands, err := p.joined("and", p.operand, depth)
	return allOf(operands), err
}

func (p *conditionParser) operand(depth int) (query, error) {
	switch {
	case depth > maxDepth:
		return nil, fmt.Errorf("it is nested more than %d deep", maxDepth)
	case p.selectionRefs > maxSelectionRefs:
		return nil, fmt.Errorf("it names selections more than %d times", maxSelectionRefs)
	case p.accept("not"):
		q, err := p.operand(depth + 1)
		return not{q}, err
	case p.accept("("):
		q, err := p.or(depth + 1)
		if err == nil && !p.accept(")") {
			err = errors.New("a bracket is not closed")
		}
		return q, err
	}
	name, err := p.name()
	if err != nil {
		return nil, err
	}
	if p.accept("of") {
		return p.quantified(name)
	}
	p.selectionRefs++
	for _, s := range p.selections {
		if s.name == name {
			return s, nil
		}
	}
	return nil, fmt.Errorf("there is no selection %.80q", name)
}

func (p *conditionParser) quantified(quantifier string) (query, error) {
	written, err := p.name()
	if err != nil {
		return nil, err
	}
	pattern := written
	if strings.EqualFold(written, "them") {
		pattern = "*"
	}
	p.selectionRefs += len(p.selections)
	parts := strings.Split(pattern, "*")
	var named []query
	for _, s := range p.selections {
		// A name with a leading underscore counts only for a pattern that has one too.
		if matchParts(parts, s.name) && (pattern[0] == '_' || !strings.HasPrefix(s.name, "_")) {
			named = append(named, s)
		}
	}
	if len(named) == 0 {
		return nil, fmt.Errorf("no selection matches %.80q", written)
	}
	switch fold(quantifier) {
	case "1", "any":
		return anyOf(named), nil
	case "all":
		return allOf(named), nil
	}
	return nil, fmt.Errorf("\"%.20s of\" is not supported: write \"1 of\" or \"all of\"", quantifier)
}
