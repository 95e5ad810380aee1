package report

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/custody/custody/internal/intel/value"

	"github.com/custody/custody/internal/casework/dossier"
	"github.com/custody/custody/internal/intel/attack"
	"github.com/custody/custody/internal/intel/stix"
)

// entry is a filed object with what a report can say of it.
type entry struct {
	dossier.Item
	// object is nil if the item may be listed and no more.
	object *stix.Object
	values []value.Value
	// actionable are those of an indicator's values that satisfy its pattern alone.
	actionable []value.Indicated
	// lapsed is revoked, expired, withdrawn or "".
	lapsed string
	// until is its valid_until or, if that is sooner, when an indicator's sources let it expire. Zero is no end.
	until   time.Time
	out, in []relation
	// fromSeed says that a seed led to the entry.
	fromSeed  bool
	sightings int
	// filingIndex is the entry's in the order of filing.
	filingIndex int
}

// relation is a relationship as one of its ends sees it.
type relation struct {
	verb  string
	other *entry
}

func newEntry(item dossier.Item, now time.Time) *entry {
	e := &entry{Item: item}
	e.Label = cmp.Or(line(item.Label), item.ID)
	object, err := stix.Parse(item.Body)
	if err != nil {
		return e
	}
	e.object = object
	e.Type = e.typeOf()
	for _, held := range object.Held() {
		if held.Kind != value.Name {
			e.values = append(e.values, held.Value)
		}
		if held.Actionable {
			e.actionable = append(e.actionable, object.Indicates(held.Value, item.Standing))
		}
	}
	e.until = object.Time("valid_until")
	if e.Type == "indicator" {
		e.until = object.Indicates(value.Value{}, item.Standing).Until
	}
	switch {
	case item.Revoked || object.Get("revoked").Bool():
		e.lapsed = "revoked"
	case !e.until.IsZero() && !e.until.After(now):
		e.lapsed = "expired"
	case e.Type == "indicator" && item.Withdrawn:
		e.lapsed = "withdrawn"
	}
	if id := object.Technique(); id != "" && e.Label == id {
		if known, ok := attack.Find(id); ok {
			e.Label = known.Name
		}
	}
	if e.Type == "indicator" && object.Text("name") == "" && len(e.actionable) == 1 {
		e.Label = e.actionable[0].Text
	}
	return e
}

func (e *entry) item() Item {
	item := Item{ID: stix.Printable(e.ID), Type: e.Type, Label: e.Label, Origin: e.Origin, LinkType: e.LinkType, Lapsed: e.lapsed}
	for _, v := range e.values {
		item.Values = append(item.Values, v.Text)
	}
	return item
}

// words returns the distinct texts of properties that hold one or a list.
func (e *entry) words(properties ...string) (words []string) {
	for _, property := range properties {
		words = append(words, e.object.Text(property))
		for item := range e.object.Get(property).Items() {
			word, _ := item.Text()
			words = append(words, word)
		}
	}
	return distinct(filter(words, func(word string) bool { return line(word) != "" }))
}

var attackIDForm = regexp.MustCompile(`^[GSCM]\d{4}$`)

func (e *entry) aliases() []string {
	return filter(e.words("aliases", "x_mitre_aliases", "x_opencti_aliases"), func(alias string) bool {
		return stix.FoldName(alias) != stix.FoldName(e.Label)
	})
}

// catalogueID returns the entry's id in ATT&CK or CVE, or "".
func (e *entry) catalogueID() string {
	if e.object == nil {
		return ""
	}
	if id := cmp.Or(e.object.Technique(), e.object.CVE()); id != "" {
		return id
	}
	for reference := range e.object.Get("external_references").Items() {
		source, _ := reference.Get("source_name").Text()
		if id, _ := reference.Get("external_id").Text(); strings.HasPrefix(source, "mitre-") && attackIDForm.MatchString(id) {
			return id
		}
	}
	return ""
}

// name is the label as Markdown.
func (e *entry) name() string {
	for _, v := range e.values {
		if v.Text == e.Label {
			return valueCode(v)
		}
	}
	return plain(e.Label)
}

// cited is the name with the catalogue's id.
func (e *entry) cited() string {
	if id := e.catalogueID(); !strings.Contains(e.Label, id) {
		return e.name() + " (" + id + ")"
	}
	return e.name()
}

func valueCode(v value.Value) string { return code(defangValue(line(v.Text))) }

// relatedBy returns the far ends of the relations that have a verb.
func relatedBy(relations []relation, verb string) (ends []*entry) {
	for _, t := range relations {
		if t.verb == verb {
			ends = append(ends, t.other)
		}
	}
	return ends
}

func byType(entries []*entry) []group[*entry] {
	groups := groupBy(entries, func(e *entry) string { return e.Type })
	slices.SortFunc(groups, func(a, b group[*entry]) int { return byRank(a.key, b.key) })
	return groups
}

// countByType counts entries by type, as in "2 tools and 1 technique".
func countByType(entries []*entry) string {
	groups, rest := cut(byType(entries), 7)
	var words []string
	uncounted := len(entries)
	for _, g := range groups {
		words = append(words, plain(count(len(g.members), noun(g.key))))
		uncounted -= len(g.members)
	}
	if rest > 0 {
		words = append(words, count(uncounted, "other object"))
	}
	return list(words)
}
