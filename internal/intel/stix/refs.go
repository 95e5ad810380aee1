package stix

import (
	"bytes"
	"math"
)

// Ref is a reference from an object to another.
type Ref struct {
	// Property is the name of the property itself, without the path to a nested one.
	Property string
	Target   string
}

// Refs returns the distinct references at any depth. Those to an author, a modifier or a marking
// are left out, since they would make nearly every object a neighbour of every other.
func (o *Object) Refs() []Ref { return o.refs(math.MaxInt) }

// MostIndexed is how many of one object's references, and how many of its names, lead to it or from it.
const MostIndexed = 50_000

// IndexedRefs returns the first of [Object.Refs], which are those that graphs and neighbours follow.
func (o *Object) IndexedRefs() []Ref { return o.refs(MostIndexed) }

func (o *Object) refs(most int) []Ref {
	var refs []Ref
	collect := func(name []byte, value Value) {
		if !isLink(name) {
			return
		}
		property := string(name)
		for target := range texts(value) {
			if len(refs) == most {
				return
			}
			refs = append(refs, Ref{property, target})
		}
	}
	for _, field := range o.fields {
		// The references among the observables of a 2.0 observed-data are keys of that dictionary, not ids.
		if o.kind == "observed-data" && string(field.Name) == "objects" {
			continue
		}
		collect(field.Name, field.Value)
		field.Value.Walk(collect)
	}
	return distinct(refs)
}

func isLink(name []byte) bool {
	stem, ok := bytes.CutSuffix(bytes.TrimSuffix(name, []byte("s")), []byte("_ref"))
	if !ok || len(name) > maxName {
		return false
	}
	// By suffix, which covers the vendors' forms such as x_mitre_modified_by_ref.
	for _, role := range []string{"created_by", "modified_by", "marking"} {
		if bytes.HasSuffix(stem, []byte(role)) {
			return false
		}
	}
	return true
}
