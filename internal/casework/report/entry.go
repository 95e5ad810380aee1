package report

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/custody/custody/internal/casework/dossier"
	"github.com/custody/custody/internal/intel/attack"
	"github.com/custody/custody/internal/intel/stix"
)

// entry is a filed object with what a report can say of it.
type entry struct {
	dossier.Item
	// object is nil if the item may be listed and no more.
	object *stix.Object
	values []stix.Observable
	// lapsed is revoked, expired or "".
	lapsed  string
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
	e.object, e.values = object, object.Values()
	switch until := e.time("valid_until"); {
	case object.Get("revoked").Bool():
		e.lapsed = "revoked"
	case !until.IsZero() && !until.After(now):
		e.lapsed = "expired"
	}
	if id := object.Technique(); id != "" && e.Label == id {
		if known, ok := attack.Find(id); ok {
			e.Label = known.Name
		}
	}
	if e.Type == "indicator" && object.Text("name") == "" && len(e.values) == 1 && !e.conditional() {
		e.Label = e.values[0].Text
	}
	return e
}

func (e *entry) item() Item {
	item := Item{ID: stix.Printable(e.ID), Type: e.Type, Label: e.Label, Origin: e.Origin, LinkType: e.LinkType, Lapsed: e.lapsed}
	for _, value := range e.values {
		item.Values = append(item.Values, value.Text)
	}
	return item
}

// time returns a timestamp, or zero. Feeds write the epoch or a far future for a time that they do not know.
func (e *entry) time(property string) time.Time {
	t, err := time.Parse(time.RFC3339, e.object.Text(property))
	if err != nil || t.UTC().Year() <= 1970 || t.Year() > 2999 {
		return time.Time{}
	}
	return t
}

// words returns the distinct texts of properties that hold one or a list.
func (e *entry) words(properties ...string) (words []string) {
	for _, property := range properties {
		words = append(words, e.object.Text(property))
		for value := range e.object.Get(property).Items() {
			word, _ := value.Text()
			words = append(words, word)
		}
	}
	return distinct(filter(words, func(word string) bool { return line(word) != "" }))
}

var (
	quotedForm    = regexp.MustCompile(`'(?:[^'\\]|\\.)*'`)
	conditionForm = regexp.MustCompile(`\b(?:AND|FOLLOWEDBY|REPEATS|START)\b`)
	attackIDForm  = regexp.MustCompile(`^[GSCM]\d{4}$`)
)

// conditional reports whether an indicator's pattern asks for more than one of its values alone.
func (e *entry) conditional() bool {
	pattern := e.object.Text("pattern")
	return conditionForm.MatchString(pattern) && conditionForm.MatchString(quotedForm.ReplaceAllString(pattern, ""))
}

func (e *entry) aliases() []string {
	return filter(e.words("aliases", "x_mitre_aliases", "x_opencti_aliases"), func(alias string) bool {
		return stix.FoldName(alias) != stix.FoldName(e.Label)
	})
}

func (e *entry) benign() bool { return slices.Contains(e.words("indicator_types", "labels"), "benign") }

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
	for _, value := range e.values {
		if value.Text == e.Label {
			return valueCode(value)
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

func valueCode(value stix.Observable) string { return code(defangValue(line(value.Text))) }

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
