package dossier

import (
	"bytes"
	"io"
	"iter"
	"regexp"
	"slices"
	"strconv"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/stix/author"
)

// Objects yields the bodies to export: the items, then the marking definitions and authors that these name.
//
// Each is as it was sent, except that attack-pattern--T1046, which is no standard id, becomes
// ATT&CK's own. That technique is then among the objects too.
func (d Dossier) Objects() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		// Waiting are the bodies that go out once something names them.
		waiting := map[string][]byte{}
		for _, referent := range d.Referents {
			waiting[referent.ID] = referent.Body
		}
		items, queued := d.exported(), idSet{}
		bodies := make([][]byte, len(items))
		for i, item := range items {
			bodies[i], queued[item.ID] = item.Body, true
		}
		queue := func(id string, body []byte) {
			if body != nil && !queued[id] {
				bodies, queued[id] = append(bodies, body), true
			}
		}
		for i := 0; i < len(bodies); i++ {
			for _, mention := range Mentions(bodies[i]) {
				if known := techniqueOf(mention.ID); known != nil {
					queue(known.ID(), known.JSON())
				} else if mention.Travels {
					queue(mention.ID, waiting[mention.ID])
				}
			}
			if !yield(withStandardIDs(bodies[i])) {
				return
			}
		}
	}
}

// ObjectIDs returns the ids under which [Dossier.Objects] yields the items, for the object_refs of what holds them.
func (d Dossier) ObjectIDs() (ids []string) {
	for _, item := range d.exported() {
		ids = append(ids, item.ID)
	}
	return ids
}

// exported returns the items that have a body, under their standard ids. A stand-in for a technique gives way to the real one.
func (d Dossier) exported() (items []Item) {
	taken := make(idSet, len(d.Items))
	for _, item := range d.Items {
		taken[item.ID] = true
	}
	for _, item := range d.Items {
		if known := techniqueOf(item.ID); known != nil {
			item.ID = known.ID()
			if taken[item.ID] {
				continue
			}
			taken[item.ID] = true
		}
		if item.Body != nil {
			items = append(items, item)
		}
	}
	return items
}

var shortTechnique = regexp.MustCompile(`[:,\[]"attack-pattern--[Tt][0-9.]+"`)

func withStandardIDs(body []byte) []byte {
	if !bytes.Contains(body, []byte(`"attack-pattern--`)) {
		return body
	}
	return shortTechnique.ReplaceAllFunc(body, func(match []byte) []byte {
		if known := techniqueOf(string(match[2 : len(match)-1])); known != nil {
			return strconv.AppendQuote([]byte{match[0]}, known.ID())
		}
		return match
	})
}

// WriteBundle writes the objects as a bundle that starts with their grouping. The same dossier gives the same bytes.
//
// The edition tells apart exports that differ at one moment, as those for two ceilings do: STIX allows an
// id only one content for each modified time. With no objects there is no grouping, since one cannot be empty.
func (d Dossier) WriteBundle(w io.Writer, edition string) error {
	id := author.ID("grouping", "export", d.ID, edition)
	// An export that was ingested again has filed an earlier version of this very grouping.
	d.Items = slices.DeleteFunc(slices.Clone(d.Items), func(item Item) bool { return item.ID == id })
	return author.WriteBundle(w, author.ID("bundle", "export", d.ID, edition), func(yield func([]byte) bool) {
		if refs := d.ObjectIDs(); len(refs) > 0 && yield(d.grouping(id, refs).JSON()) {
			d.Objects()(yield)
		}
	})
}

func (d Dossier) grouping(id string, refs []string) author.Object {
	level, modified := stix.NoTLP, d.CreatedAt
	if d.UpdatedAt.After(modified) {
		modified = d.UpdatedAt
	}
	for _, item := range d.Items {
		if item.Body == nil {
			continue
		}
		level = max(level, item.TLP)
		if item.FiledAt.After(modified) {
			modified = item.FiledAt
		}
	}
	return author.Grouping(id, d.CreatedAt, d.Title, stix.Platform, refs).Marked(level).
		With("modified", author.Timestamp(modified)).With("description", d.Description).
		With(stix.InvestigationProperty, d.ID).With(stix.LinkTypeProperty, stix.Confirmed)
}
