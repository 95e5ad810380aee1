package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/custody/custody/internal/casework/dossier"
)

// parsedDossier is a dossier with each object parsed once and its relationships followed.
type parsedDossier struct {
	dossier.Dossier
	now     time.Time
	entries []*entry
	byID    map[string]*entry
	// readable holds the entries that prose may speak of, by type and most prominent first.
	readable map[string][]*entry
	// matched holds the entries that each seed matched.
	matched map[string][]*entry
}

func parseDossier(d dossier.Dossier, now time.Time) *parsedDossier {
	r := &parsedDossier{
		Dossier: d, now: now, byID: make(map[string]*entry, len(d.Items)), readable: map[string][]*entry{},
		matched: map[string][]*entry{},
	}
	for i, item := range d.Items {
		e := newEntry(item, now)
		e.filingIndex = i
		r.entries, r.byID[e.ID] = append(r.entries, e), e
		if e.object != nil {
			r.readable[e.Type] = append(r.readable[e.Type], e)
		}
	}
	r.followRelationships()
	r.followSightings()
	r.followSeeds()
	for _, entries := range r.readable {
		slices.SortFunc(entries, byProminence)
	}
	return r
}

// find returns the entry with an id, if prose may speak of it.
func (r *parsedDossier) find(id string) *entry {
	if e := r.byID[id]; e != nil && e.object != nil {
		return e
	}
	return nil
}

func (r *parsedDossier) followRelationships() {
	type claim struct {
		source *entry
		relation
	}
	made := map[claim]bool{}
	for _, e := range r.readable["relationship"] {
		source, target := r.find(e.object.Text("source_ref")), r.find(e.object.Text("target_ref"))
		verb := cmp.Or(line(e.object.Text("relationship_type")), "related-to")
		e.Label = endLabel(source) + " " + spaced(verb) + " " + endLabel(target)
		if c := (claim{source, relation{verb, target}}); source != nil && target != nil && e.lapsed == "" && !made[c] {
			made[c] = true
			source.out, target.in = append(source.out, c.relation), append(target.in, relation{verb, source})
		}
	}
}

func endLabel(e *entry) string {
	switch {
	case e == nil:
		return "(an object outside this report)"
	case e.Type == "relationship", e.Type == "sighting":
		// Their labels are made of labels, so a chain of them would grow without bound.
		return "a " + e.Type
	}
	return e.Label
}

func (r *parsedDossier) followSightings() {
	for _, e := range r.readable["sighting"] {
		seen := r.find(e.object.Text("sighting_of_ref"))
		e.Label = "Sighting of " + endLabel(seen)
		if seen != nil && e.lapsed == "" {
			seen.sightings++
		}
	}
}

func (r *parsedDossier) followSeeds() {
	for _, m := range r.Matches {
		r.matched[m.Source] = append(r.matched[m.Source], r.find(m.Target))
	}
	for _, seed := range r.Seeds {
		found := distinct(filter(r.matched[seed.ID], func(e *entry) bool { return e != nil }))
		r.matched[seed.ID] = found
		for _, e := range found {
			e.fromSeed = true
			for _, indicated := range relatedBy(e.out, "indicates") {
				indicated.fromSeed = true
			}
		}
	}
}

// byProminence puts first what the analyst looked for, then what stands, then what is best connected.
func byProminence(a, b *entry) int {
	return cmp.Or(
		trueFirst(a.fromSeed, b.fromSeed),
		trueFirst(a.lapsed == "", b.lapsed == ""),
		cmp.Compare(len(b.in)+len(b.out)+b.sightings, len(a.in)+len(a.out)+a.sightings),
		cmp.Compare(a.filingIndex, b.filingIndex),
	)
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// of returns the readable entries of some types, most prominent first.
func (r *parsedDossier) of(kinds ...string) (entries []*entry) {
	for _, kind := range kinds {
		entries = append(entries, r.readable[kind]...)
	}
	slices.SortFunc(entries, byProminence)
	return entries
}

// span returns the first and the last time at which the evidence says that something was seen.
func (r *parsedDossier) span() (first, last time.Time) {
	for _, e := range r.entries {
		if e.object == nil || e.lapsed == "revoked" {
			continue
		}
		for _, property := range []string{"first_seen", "last_seen", "first_observed", "last_observed"} {
			t := e.object.Time(property)
			if !t.IsZero() && (first.IsZero() || t.Before(first)) {
				first = t
			}
			last = latest(last, t)
		}
	}
	return first, last
}
