package dossier

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/custody/custody/internal/intel/stix"
)

// shortestTerm keeps a withheld object named "at" or "net" from blacking out ordinary words.
const shortestTerm = 4

// secretTerms returns a pattern for the names and values in the investigation's writing that only
// withheld objects and dropped seeds hold, or nil. A build's title is its seed, so this is the usual case.
func secretTerms(whole, shown Dossier, withheld idSet) *regexp.Regexp {
	texts := []string{whole.Title, whole.Description}
	for _, h := range whole.Hypotheses {
		texts = append(texts, h.Title, h.Description)
	}
	writing := strings.ToLower(strings.ReplaceAll(strings.Join(texts, "\n"), "[.]", "."))

	var secret []string
	note := func(terms ...string) {
		for _, term := range terms {
			if len(term) >= shortestTerm && strings.Contains(writing, term) && !slices.Contains(secret, term) {
				secret = append(secret, term)
			}
		}
	}
	for _, seed := range whole.Seeds {
		if !slices.Contains(shown.Seeds, seed) {
			note(strings.ToLower(seed.Value))
		}
	}
	for _, item := range whole.Items {
		if withheld[item.ID] {
			note(termsOf(item)...)
		}
	}
	for _, item := range shown.Items {
		if len(secret) == 0 {
			break
		}
		public := termsOf(item)
		secret = slices.DeleteFunc(secret, func(term string) bool { return slices.Contains(public, term) })
	}
	if len(secret) == 0 {
		return nil
	}
	slices.SortFunc(secret, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	for i, term := range secret {
		secret[i] = strings.ReplaceAll(regexp.QuoteMeta(term), `\.`, `(?:\.|\[\.\])`)
	}
	return regexp.MustCompile(`(?i)` + strings.Join(secret, "|"))
}

func termsOf(item Item) []string {
	object, err := stix.Parse(item.Body)
	if err != nil {
		return nil
	}
	terms := object.Names()
	for _, value := range object.Values() {
		terms = append(terms, strings.ToLower(value.Text))
	}
	return terms
}
