package pattern

import (
	"fmt"
	"slices"
	"strings"
)

// equalities appends those of the tree to found, and checks the one rule that the grammar cannot.
// Alone says whether the tree by itself satisfies the whole pattern.
func (o *observations) equalities(found []Equality, alone bool) ([]Equality, error) {
	// FOLLOWEDBY binds least, and AND most.
	alone = alone && !slices.Contains(o.Operators, "FOLLOWEDBY")
	for i, item := range append([]observation{o.First}, o.Rest...) {
		joined := (i > 0 && o.Operators[i-1] == "AND") || (i < len(o.Operators) && o.Operators[i] == "AND")
		qualified := slices.ContainsFunc(item.Qualifiers, func(q qualifier) bool { return q.Kind != "WITHIN" })
		suffices := alone && !joined && !qualified
		var err error
		if item.Group != nil {
			found, err = item.Group.equalities(found, suffices)
		} else {
			found, err = item.Comparisons.equalities(found, suffices), checkQualifiers(item.Qualifiers)
		}
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

// checkQualifiers allows one of each kind on an observation. As in the OASIS validator, a group may have more.
func checkQualifiers(qualifiers []qualifier) error {
	for i, q := range qualifiers {
		for _, earlier := range qualifiers[:i] {
			if earlier.Kind == q.Kind {
				return fmt.Errorf("the pattern repeats the qualifier %s at byte %d", q.Kind, q.Pos.Offset)
			}
		}
	}
	return nil
}

func (c *comparisons) equalities(found []Equality, alone bool) []Equality {
	list := c.list()
	for start, end := 0, 1; end <= len(list); end++ {
		if end < len(list) && c.Operators[end-1] == "AND" {
			continue
		}
		conjunction := list[start:end]
		suffices := alone && eachSuffices(conjunction)
		for _, item := range conjunction {
			switch {
			case item.Group != nil:
				found = item.Group.equalities(found, suffices)
			case item.Test != nil:
				found = item.Test.equalities(found, suffices)
			}
		}
		start = end
	}
	return found
}

// eachSuffices holds where an AND only adds a type or a port to one comparison, or joins hashes of one file.
func eachSuffices(conjunction []comparison) bool {
	if len(conjunction) == 1 {
		return true
	}
	rest := slices.DeleteFunc(slices.Clone(conjunction), func(c comparison) bool { return c.all((*test).statesTypeOrPort) })
	var file *path
	ofOneFile := func(t *test) bool {
		if file == nil {
			file = &t.Path
		}
		hashes := slices.Index(t.Path.Steps, "hashes")
		return hashes >= 0 && t.Path.Type == file.Type && len(file.Steps) > hashes &&
			slices.Equal(t.Path.Steps[:hashes+1], file.Steps[:hashes+1])
	}
	return len(rest) == 1 || !slices.ContainsFunc(rest, func(c comparison) bool { return !c.all(ofOneFile) })
}

// all reports whether a comparison is made of equalities only, of each of which something holds.
func (c comparison) all(holds func(*test) bool) bool {
	if c.Group != nil {
		return !slices.ContainsFunc(c.Group.list(), func(inner comparison) bool { return !inner.all(holds) })
	}
	return c.Test != nil && len(c.Test.wanted()) > 0 && holds(c.Test)
}

func (t *test) statesTypeOrPort() bool {
	property := t.Path.Steps[len(t.Path.Steps)-1]
	return property == "type" || property == "protocols" || property == "port" || strings.HasSuffix(property, "_port")
}

func (t *test) wanted() []literal {
	if t.Not {
		return t.Unequal
	}
	return t.Equal
}

func (t *test) equalities(found []Equality, alone bool) []Equality {
	steps := make([]string, len(t.Path.Steps))
	for i, step := range t.Path.Steps {
		if step[0] == '\'' {
			step = unquote(step)
		}
		steps[i] = step
	}
	for _, value := range t.wanted() {
		if value.Quoted != "" {
			found = append(found, Equality{t.Path.Type, steps, unquote(value.Quoted), value.Pos.Offset, alone})
		}
	}
	return found
}
