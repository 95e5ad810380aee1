package stix

import "slices"

// Restriction is what one or more versions of an object say about its TLP:
// the level that they show by themselves, and the marking definitions that have to be looked up.
// K is whatever the caller finds a definition by.
type Restriction[K comparable] struct {
	Level    TLP
	Markings []K
}

// With returns the restriction that holds when both do.
func (r Restriction[K]) With(other Restriction[K]) Restriction[K] {
	return Restriction[K]{max(r.Level, other.Level), distinct(slices.Concat(r.Markings, other.Markings))}
}

// Resolve returns the TLP, given the level of each definition that is known. One that is not counts as red.
//
// Lists filter on the TLP inside Postgres, so the read models have this rule as the function tlp_of. A test holds the two equal.
func (r Restriction[K]) Resolve(defined map[K]TLP) TLP {
	level := r.Level
	for _, marking := range r.Markings {
		named, known := defined[marking]
		if !known {
			return Red
		}
		level = max(level, named)
	}
	return level
}

// Restriction returns [Object.Marking], with the definitions by their ids.
func (o *Object) Restriction() Restriction[string] {
	level, unresolved := o.Marking()
	return Restriction[string]{level, unresolved}
}
