package queries

import (
	"slices"
	"strings"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/stix"
)

// The words that choose among an object's versions.
const (
	FirstVersion = "first"
	LastVersion  = "last"
	AllVersions  = "all"
)

// versionName selects what TAXII calls the version of the arrival a, in the form of [stix.Object.Modified].
const versionName = "coalesce(a.dated, a.own_modified)"

// Selection narrows a collection. Each list that is not empty must hold the object's value.
type Selection struct {
	IDs, Types, SpecVersions []string
	// Versions are the words above, or times in the form of [stix.Object.Modified]. None means the last.
	Versions []string
}

func (s Selection) onlyLast() bool {
	return !slices.ContainsFunc(s.Versions, func(version string) bool { return version != LastVersion })
}

// condition holds for the arrivals a, of the objects o, that are selected and that the caller may have.
// Every TAXII read goes through it, so none can show what another hides.
func (s Selection) condition(by auth.Principal, args *arguments) string {
	all := []string{"NOT o.retracted", s.version(by, args), shareable("a", by, args)}
	if len(s.Types) > 0 {
		all = append(all, "o.type = ANY ("+args.add(s.Types)+")")
	}
	if len(s.SpecVersions) > 0 {
		all = append(all, "a.spec_version = ANY ("+args.add(s.SpecVersions)+")")
	}
	return strings.Join(all, " AND ")
}

func (s Selection) version(by auth.Principal, args *arguments) string {
	const current = "a.sequence = o.version"
	if s.onlyLast() {
		return current
	}
	// TAXII tells versions apart by modified alone, so one content stands for all that share it.
	sibling := "SELECT FROM arrival b WHERE b.key = a.key AND " + stands("b.sequence") + " AND "
	distinct := "a.digest IS NOT NULL AND (" + current + " OR " + stands("a.sequence") + " AND NOT EXISTS (" + sibling +
		"b.own_modified = a.own_modified AND (b.sequence = o.version OR b.sequence > a.sequence) OFFSET 0))"
	if slices.Contains(s.Versions, AllVersions) {
		return distinct
	}
	chosen := versionName + " = ANY (" + args.add(s.Versions) + ")"
	if slices.Contains(s.Versions, LastVersion) {
		chosen += " OR " + current
	}
	if slices.Contains(s.Versions, FirstVersion) {
		chosen += " OR NOT EXISTS (" + sibling + "b.own_modified < a.own_modified AND " + shareable("b", by, args) + " OFFSET 0)"
	}
	return distinct + " AND (" + chosen + ")"
}

// shareable holds if the caller may have the arrival under this alias. A user may have any.
// For a key, a version is as restricted as it says itself, and as its object o is now.
func shareable(alias string, by auth.Principal, args *arguments) string {
	if by.Kind != auth.KindKey {
		return "true"
	}
	ceiling := ceilingOf(by)
	condition := `NOT @.unproven AND o.level <= ? AND (coalesce(cardinality(o.markings), 0) = 0 OR tlp_of(o.level, o.markings) <= ?)
		AND (@.sequence = o.version OR tlp_of(@.own_level, @.own_markings) <= ?)`
	if ceiling < stix.Amber {
		condition += " AND NOT @.claims_custody AND NOT (SELECT by_custody FROM provenance WHERE ingest = @.ingest)"
	}
	return strings.NewReplacer("@", alias, "?", args.add(int16(ceiling))).Replace(condition)
}
