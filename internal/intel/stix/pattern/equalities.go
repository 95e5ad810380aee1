package pattern

import "fmt"

// equalities appends those of the tree to found, and checks the one rule that the grammar cannot.
func (o *observations) equalities(found []Equality) ([]Equality, error) {
	for _, item := range o.List {
		var err error
		if item.Group != nil {
			found, err = item.Group.equalities(found)
		} else {
			found, err = item.Comparisons.equalities(found), checkQualifiers(item.Qualifiers)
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

func (c *comparisons) equalities(found []Equality) []Equality {
	for _, item := range c.List {
		switch {
		case item.Group != nil:
			found = item.Group.equalities(found)
		case item.Test != nil:
			found = item.Test.equalities(found)
		}
	}
	return found
}

func (t *test) equalities(found []Equality) []Equality {
	wanted := t.Equal
	if t.Not {
		wanted = t.Unequal
	}
	steps := make([]string, len(t.Path.Steps))
	for i, step := range t.Path.Steps {
		if step[0] == '\'' {
			step = unquote(step)
		}
		steps[i] = step
	}
	for _, value := range wanted {
		if value.Quoted != "" {
			found = append(found, Equality{t.Path.Type, steps, unquote(value.Quoted), value.Pos.Offset})
		}
	}
	return found
}
