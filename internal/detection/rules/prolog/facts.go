package prolog

import (
	"context"
	"iter"
	"slices"

	"github.com/custody/custody/internal/detection/rules/facts"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/jsonscan"
)

// batchSize keeps each request small beside the stack and time limits, so that loading is not charged to a rule.
const batchSize = 128 << 10

// factKind is a kind of fact that a rule can reach. A key narrows property/3 to one property.
type factKind struct{ fact, key string }

// load sends the facts that the process does not have yet.
func (d *driver) load(ctx context.Context, n factKind) error {
	if d.loaded[n] || d.loaded[factKind{fact: n.fact}] {
		return nil
	}
	var batch []byte
	flush := func() error {
		if len(batch) == 0 {
			return nil
		}
		_, err := d.ask(ctx, slices.Concat([]byte("facts(["), batch[1:], []byte("])")))
		batch = batch[:0]
		return err
	}
	for args := range d.unloadedFacts(n) {
		if batch = appendTerm(append(batch, ','), n.fact, args...); len(batch) >= batchSize {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	d.loaded[n] = true
	return flush()
}

// unloadedFacts yields the arguments of each fact to be sent.
func (d *driver) unloadedFacts(n factKind) iter.Seq[[]any] {
	return func(yield func([]any) bool) {
		if n.fact == "edge" {
			for _, edge := range d.set.Edges() {
				if !yield([]any{edge.Source, edge.Relation, edge.Target}) {
					return
				}
			}
			return
		}
		for _, o := range d.set.Objects() {
			for _, args := range d.factsAbout(o, n) {
				if !yield(args) {
					return
				}
			}
		}
	}
}

func (d *driver) factsAbout(o facts.Object, n factKind) (all [][]any) {
	switch {
	case n.fact == "node":
		return [][]any{{o.ID(), o.Type()}}
	case n.fact == "marking" && o.TLP != stix.NoTLP:
		return [][]any{{o.ID(), o.TLP.String()}}
	case n.fact == "confidence":
		if score, stated := numberOf(o.Get("confidence")); stated {
			return [][]any{{o.ID(), score}}
		}
	case n.fact == "property" && n.key != "":
		return properties(o.ID(), n.key, o.Get(n.key))
	case n.fact == "property":
		whole, _ := jsonscan.Parse(o.Raw()) // an object is valid JSON
		for key, value := range whole.Members() {
			if !d.loaded[factKind{n.fact, key}] {
				all = append(all, properties(o.ID(), key, value)...)
			}
		}
	}
	return all
}

// properties returns one fact for a scalar, or one for each scalar in a list.
func properties(id, key string, value jsonscan.Value) (all [][]any) {
	if term, ok := scalar(value); ok {
		return [][]any{{id, key, term}}
	}
	for item := range value.Items() {
		if term, ok := scalar(item); ok {
			all = append(all, []any{id, key, term})
		}
	}
	return all
}
