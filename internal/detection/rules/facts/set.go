// Package facts is what every rule engine shares: the set of objects that a rule judges, the one
// implementation of the predicates, and the form of a verdict.
package facts

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"
	"time"

	"github.com/custody/custody/internal/intel/value"

	"github.com/custody/custody/internal/intel/stix"
)

// Object is a STIX object with its TLP resolved.
type Object struct {
	*stix.Object
	TLP stix.TLP
	// Live are the texts of an indicator's live values.
	Live []string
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
	value.Value
	object *stix.Object
	live   bool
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
			live := map[string]bool{}
			for _, text := range o.Live {
				live[text] = true
			}
			for _, v := range o.Values() {
				all = append(all, objectValue{v, o.Object, live[v.Text]})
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
		marked[i] = Object{o, o.Restriction().Resolve(defined), LiveValues(o, stix.Standing{}, nil, time.Now())}
	}
	return marked
}

// LiveValues returns [Object.Live].
func LiveValues(o *stix.Object, s stix.Standing, allowed *value.Allowlist, now time.Time) (texts []string) {
	for _, indicated := range o.Indicated(s) {
		if indicated.Reason(indicated.Value, allowed, now) == "" {
			texts = append(texts, indicated.Text)
		}
	}
	return texts
}

// Write adds one object to a set on its way to another process: a line of its TLP's digit and its compact JSON,
// then each live value in quotes after a tab, which compact JSON has none of.
func Write(w io.Writer, body []byte, level stix.TLP, live ...string) error {
	line := fmt.Appendf(nil, "%d%s", level, body)
	for _, text := range live {
		line = strconv.AppendQuote(append(line, '\t'), text)
	}
	_, err := w.Write(append(line, '\n'))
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
		fields := bytes.Split(bytes.TrimSpace(line[1:]), []byte("\t"))
		object := Object{TLP: stix.TLP(line[0] - '0')}
		if object.Object, err = stix.Parse(fields[0]); err != nil {
			return nil, err
		}
		for _, quoted := range fields[1:] {
			text, _ := strconv.Unquote(string(quoted)) // Write quoted it
			object.Live = append(object.Live, text)
		}
		objects = append(objects, object)
	}
}
