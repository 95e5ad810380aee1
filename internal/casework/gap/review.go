package gap

import (
	"fmt"
	"strings"
	"time"

	"github.com/custody/custody/internal/casework/dossier"
	"github.com/custody/custody/internal/intel/stix"
)

// review is a dossier as the rules see it, with each body parsed once.
type review struct {
	dossier.Dossier
	now   time.Time
	items []*parsedItem
	byID  map[string]*parsedItem
}

// parsedItem is an item with its body parsed. One without a body has no object, and is found only by id.
// So is one that is retracted, which therefore meets no claim.
type parsedItem struct {
	dossier.Item
	object *stix.Object
}

func newReview(d dossier.Dossier, now time.Time) *review {
	r := &review{Dossier: d, now: now, byID: make(map[string]*parsedItem, len(d.Items))}
	for _, item := range d.Items {
		e := &parsedItem{Item: item}
		r.byID[item.ID] = e
		if object, err := stix.Parse(item.Body); err == nil && !item.Retracted {
			e.object = object
			r.items = append(r.items, e)
		}
	}
	return r
}

// filed returns those of the ids that are evidence.
func (r *review) filed(ids []string) (found nodes) {
	for _, id := range ids {
		if e := r.byID[id]; e != nil {
			found = append(found, e.node())
		}
	}
	return found
}

// where returns the items that pass a test.
func (r *review) where(test func(*parsedItem) bool) (found nodes) {
	for _, e := range r.items {
		if test(e) {
			found = append(found, e.node())
		}
	}
	return found
}

func (e *parsedItem) node() node { return node{e.ID, e.Label} }

type node struct{ id, label string }

// nodes are what a gap is about.
type nodes []node

func (list nodes) ids() (ids []string) {
	for _, n := range list {
		ids = append(ids, n.id)
	}
	return ids
}

// String names the first few by label, and counts the rest.
func (list nodes) String() string {
	const named = 3
	var parts []string
	for _, n := range list[:min(len(list), named)] {
		parts = append(parts, quote(n.label))
	}
	if len(list) > named {
		parts = append(parts, fmt.Sprintf("%d more", len(list)-named))
	}
	if len(parts) < 2 {
		return strings.Join(parts, "")
	}
	return strings.Join(parts[:len(parts)-1], ", ") + " and " + parts[len(parts)-1]
}

// gap returns one gap about all the nodes, or none without any. Its sentence is their number, the singular or the plural, and their names.
func (list nodes) gap(singular, plural, action string) []Gap {
	if len(list) == 0 {
		return nil
	}
	if len(list) > 1 {
		singular = plural
	}
	return []Gap{{Description: fmt.Sprintf("%d %s: %s.", len(list), singular, list), SuggestedAction: action, AffectedNodes: list.ids()}}
}

func quote(text string) string {
	const longest = 100
	if letters := []rune(text); len(letters) > longest {
		text = string(letters[:longest-1]) + "…"
	}
	return "“" + text + "”"
}
