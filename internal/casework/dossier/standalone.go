package dossier

import (
	"context"
	"slices"

	"github.com/custody/custody/internal/casework/disclosure"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/value"
)

// standalone is the workspace of a dossier that was read from none: its own items.
type standalone []Item

func (s standalone) each(visit func(Item, *stix.Object)) {
	for _, item := range s {
		if object, err := stix.Parse(item.Body); err == nil {
			visit(item, object)
		}
	}
}

func (s standalone) FiledNames(_ context.Context, ceiling stix.TLP) (names []string, _ error) {
	s.each(func(item Item, object *stix.Object) {
		if item.TLP > ceiling {
			names = append(names, object.AllNames()...)
		}
	})
	return names, nil
}

func (s standalone) Standings(_ context.Context, ceiling stix.TLP, values []value.Value) ([]disclosure.Standing, error) {
	above, lifted := map[string]bool{}, map[string]bool{}
	s.each(func(item Item, object *stix.Object) {
		texts := object.AllNames()
		for _, held := range object.Values() {
			texts = append(texts, held.Text)
		}
		for _, text := range texts {
			above[text] = above[text] || item.TLP > ceiling
			lifted[text] = lifted[text] || (item.TLP <= ceiling && !item.Derived)
		}
	})
	standings := make([]disclosure.Standing, len(values))
	for i, v := range values {
		if lifted[v.Text] {
			standings[i] = disclosure.Public
		} else if above[v.Text] {
			standings[i] = disclosure.Restricted
		}
	}
	return standings, nil
}

func (s standalone) Above(_ context.Context, ceiling stix.TLP, ids []string) ([]string, error) {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		return !slices.ContainsFunc(s, func(item Item) bool { return item.ID == id && item.TLP > ceiling })
	}), nil
}
