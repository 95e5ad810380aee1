package hy

import (
	"errors"
	"strings"

	"go.starlark.net/starlark"

	"github.com/custody/custody/internal/detection/rules/facts"
)

// investigation is the argument of match. Each of its methods makes a new list.
type investigation struct{ set *facts.Set }

func (investigation) String() string        { return "inv" }
func (investigation) Type() string          { return "investigation" }
func (investigation) Freeze()               {}
func (investigation) Truth() starlark.Bool  { return true }
func (investigation) Hash() (uint32, error) { return 0, errors.New("inv cannot be a key") }

func (investigation) AttrNames() []string {
	return []string{"get_edges", "get_indicators", "get_nodes", "get_stix_objects"}
}

func (inv investigation) Attr(name string) (starlark.Value, error) {
	switch name {
	case "get_stix_objects":
		return listMethod(name, "type", inv.objects), nil
	case "get_nodes":
		return listMethod(name, "type", inv.nodes), nil
	case "get_indicators":
		return listMethod(name, "kind", inv.indicators), nil
	case "get_edges":
		return listMethod(name, "relation", inv.edges), nil
	}
	return nil, nil
}

// listMethod makes a method with one optional filter.
func listMethod(name, parameter string, list func(filter string) ([]starlark.Value, error)) *starlark.Builtin {
	return starlark.NewBuiltin(name,
		func(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, named []starlark.Tuple) (starlark.Value, error) {
			filter := facts.Any
			if err := starlark.UnpackArgs(name, args, named, parameter+"??", &filter); err != nil {
				return nil, err
			}
			values, err := list(filter)
			return starlark.NewList(values), err
		})
}

func matchesFilter(filter, value string) bool {
	return filter == facts.Any || strings.EqualFold(filter, value)
}

func (inv investigation) where(wanted func(facts.Object) bool) (found []starlark.Value) {
	for _, o := range inv.set.Objects() {
		if wanted(o) {
			found = append(found, object{o.Object})
		}
	}
	return found
}

func (inv investigation) objects(kind string) ([]starlark.Value, error) {
	return inv.where(func(o facts.Object) bool { return matchesFilter(kind, o.Type()) }), nil
}

func (inv investigation) nodes(kind string) ([]starlark.Value, error) {
	return inv.where(func(o facts.Object) bool { return o.Type() != "relationship" && matchesFilter(kind, o.Type()) }), nil
}

// indicators asks has_indicator of each, so that the two agree on what a kind is.
func (inv investigation) indicators(kind string) ([]starlark.Value, error) {
	if kind == facts.Any {
		return inv.objects("indicator")
	}
	if err := facts.Check("has_indicator", kind, facts.Any); err != nil {
		return nil, errors.New(strings.Replace(err.Error(), "has_indicator", "get-indicators", 1))
	}
	return inv.where(func(o facts.Object) bool {
		if o.Type() != "indicator" {
			return false
		}
		single := facts.Trace{Set: facts.New([]facts.Object{o})}
		detail, err := single.Ask("has_indicator", kind, facts.Any)
		return err == nil && detail.Matched
	}), nil
}

func (inv investigation) edges(relation string) (found []starlark.Value, _ error) {
	for _, e := range inv.set.Edges() {
		if !matchesFilter(relation, e.Relation) {
			continue
		}
		var id starlark.Value = starlark.None
		if e.ID != "" {
			id = starlark.String(e.ID)
		}
		found = append(found, dictOf([]starlark.Tuple{
			{starlark.String("source"), starlark.String(e.Source)},
			{starlark.String("relation"), starlark.String(e.Relation)},
			{starlark.String("target"), starlark.String(e.Target)},
			{starlark.String("id"), id},
		}))
	}
	return found, nil
}
