package stix

import (
	"iter"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/custody/custody/internal/intel/value"

	"github.com/custody/custody/internal/intel/attack"
)

// Names returns what the object is called, in the form of [FoldName]: its name, its aliases and its
// ids in outside catalogues such as CVE and ATT&CK. Indicators and relationships have none: theirs only describe.
func (o *Object) Names() []string { return o.names(math.MaxInt) }

// IndexedNames returns the first of [Object.Names], which are those that it can be found by.
func (o *Object) IndexedNames() []string { return o.names(MostIndexed) }

func (o *Object) names(most int) (names []string) {
	if o.kind == "indicator" || o.kind == "relationship" {
		return nil
	}
	seen := map[string]bool{"": true}
	for name := range o.textsThenIDs("name", "aliases", "x_mitre_aliases", "x_opencti_aliases", "x_mitre_id") {
		if len(names) == most {
			break
		}
		if name = FoldName(name); !seen[name] {
			names, seen[name] = append(names, name), true
		}
	}
	return names
}

// textsThenIDs yields the texts of some properties, and then the ids in catalogues. It reads no further than it is asked to.
func (o *Object) textsThenIDs(properties ...string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, property := range properties {
			for text := range texts(o.Get(property)) {
				if !yield(text) {
					return
				}
			}
		}
		slices.Values(o.catalogueIDs())(yield)
	}
}

// FoldName makes two spellings of a name equal if they differ only in letter case and spacing.
func FoldName(name string) string { return strings.ToLower(strings.Join(strings.Fields(name), " ")) }

// Technique returns the ATT&CK id of an attack pattern, or "".
func (o *Object) Technique() string {
	if o.kind != "attack-pattern" {
		return ""
	}
	for _, text := range append(o.catalogueIDs(), o.Text("x_mitre_id"), o.Text("name")) {
		if id, ok := attack.ParseID(text); ok {
			return id
		}
	}
	return ""
}

var cveForm = regexp.MustCompile(`^CVE-\d{4}-\d{4,}$`)

// ParseCVE reads a CVE id in any letter case.
func ParseCVE(text string) (id string, ok bool) {
	id = strings.ToUpper(strings.TrimSpace(text))
	return id, cveForm.MatchString(id)
}

// CVE returns the CVE id of a vulnerability, or "".
func (o *Object) CVE() string {
	if o.kind != "vulnerability" {
		return ""
	}
	for _, text := range append(o.catalogueIDs(), o.Text("name")) {
		if id, ok := ParseCVE(text); ok {
			return id
		}
	}
	return ""
}

func (o *Object) catalogueIDs() (ids []string) {
	for reference := range o.Get("external_references").Items() {
		if id := text(reference.Get("external_id")); id != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

// FileHashes returns the MD5, SHA-1 and SHA-256 values of the files that the object is, or describes.
func (o *Object) FileHashes() (hashes []string) {
	if o.kind != "file" && o.kind != "observed-data" && !strings.Contains(o.Text("pattern"), "file:hashes") {
		return nil
	}
	for _, held := range o.Values() {
		if held.Algorithm == "MD5" || held.Algorithm == "SHA-1" || held.Algorithm == "SHA-256" {
			hashes = append(hashes, held.Text)
		}
	}
	return hashes
}

// AllNames adds to [Object.Names] the name of an indicator, and what the object holds that no form gives away, such as a file's name.
// A name that is a value is left out: it counts as that.
func (o *Object) AllNames() []string {
	names := o.Names()
	if o.kind == "indicator" {
		names = append(names, FoldName(o.Text("name")))
	}
	for _, held := range o.Held() {
		if held.formless || !strings.ContainsAny(held.Text, ".:") && held.Kind != value.Hash {
			names = append(names, FoldName(held.Text))
		} else {
			names = slices.DeleteFunc(names, func(name string) bool { return strings.EqualFold(value.Refang(name), held.Text) })
		}
	}
	return names
}
