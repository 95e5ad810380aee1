// Package facts is what every rule engine shares: the set of objects that a rule judges, the one
// implementation of the predicates, and the form of a verdict.
package facts

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/custody/custody/internal/intel/stix"
)

// Object is a STIX object with its TLP resolved.
type Object struct {
	*stix.Object
	TLP stix.TLP
}

// Edge is a relationship, or a reference, whose relation is then its property. Its ends need not be in the set.
type Edge struct {
	Source, Relation, Target string
	// ID is that of the relationship, or empty.
	ID string
}

// Set is the objects that a rule judges together. It never changes, and is safe for concurrent use.
type Set struct {
	objects []Object
	byID    map[string]*stix.Object

	// These are worked out when a rule first asks.
	edges  func() []Edge
	values func() []objectValue
}

// objectValue is one value in one object.
type objectValue struct {
	stix.Observable
	object *stix.Object
}

// New returns the set of the objects, in their order. The same content twice is one member.
func New(objects []Object) *Set {
	s := &Set{objects: make([]Object, 0, len(objects)), byID: make(map[string]*stix.Object, len(objects))}
	contents := map[[16]byte]bool{}
	for _, o := range objects {
		if earlier := s.byID[o.ID()]; earlier != nil {
			contents[earlier.Digest()] = true
			if contents[o.Digest()] {
				continue
			}
		}
		s.objects, s.byID[o.ID()] = append(s.objects, o), o.Object
	}
	s.edges = sync.OnceValue(s.findEdges)
	s.values = sync.OnceValue(func() (all []objectValue) {
		for _, o := range s.objects {
			for _, value := range o.Values() {
				all = append(all, objectValue{value, o.Object})
			}
		}
		return all
	})
	return s
}

// Objects returns them all. The caller must not change the list.
func (s *Set) Objects() []Object { return s.objects }

// ByID returns the last object with the id, or nil.
func (s *Set) ByID(id string) *stix.Object { return s.byID[id] }

// Edges returns the relationships and references. The caller must not change the list.
func (s *Set) Edges() []Edge { return s.edges() }

func (s *Set) findEdges() (edges []Edge) {
	for _, o := range s.objects {
		if o.Type() == "relationship" {
			edges = append(edges, Edge{o.Text("source_ref"), o.Text("relationship_type"), o.Text("target_ref"), o.ID()})
			continue
		}
		for _, ref := range o.Refs() {
			edges = append(edges, Edge{Source: o.ID(), Relation: ref.Property, Target: ref.Target})
		}
	}
	return edges
}

// Marked resolves the TLP of objects that stand alone. A marking that is not among them counts as red, as it does in a workspace.
func Marked(objects []*stix.Object) []Object {
	defined := map[string]stix.TLP{}
	for _, o := range objects {
		if o.Type() == "marking-definition" {
			defined[o.ID()] = max(defined[o.ID()], o.Defines())
		}
	}
	marked := make([]Object, len(objects))
	for i, o := range objects {
		marked[i] = Object{o, o.Restriction().Resolve(defined)}
	}
	return marked
}

// Write adds one object to a set on its way to another process: a line of its TLP's digit and its compact JSON.
func Write(w io.Writer, body []byte, level stix.TLP) error {
	_, err := fmt.Fprintf(w, "%d%s\n", level, body)
	return err
}

// Read reads what [Write] wrote.
func Read(r io.Reader) (*Set, error) {
	var objects []Object
	for lines := bufio.NewReaderSize(r, 64<<10); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return New(objects), nil
		} else if err != nil {
			return nil, err
		}
		object, err := stix.Parse(bytes.TrimSpace(line[1:]))
		if err != nil {
			return nil, err
		}
		objects = append(objects, Object{object, stix.TLP(line[0] - '0')})
	}
}
