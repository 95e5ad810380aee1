package dossier

import (
	"regexp"
	"slices"
	"strings"

	"github.com/custody/custody/internal/intel/stix"
)

// Within returns what may be shown at a ceiling, and leaves d as it is.
//
// Items above the ceiling are only counted. Nothing that is left holds the id of one of them, or of
// a referent above the ceiling. An item that STIX does not allow without such a reference stays, with
// no body and a neutral label. An unmarked object passes every ceiling.
func (d Dossier) Within(ceiling stix.TLP) Dossier {
	withheld := idSet{}
	var items []Item
	for _, item := range d.Items {
		if item.TLP > ceiling {
			withheld[item.ID] = true
			d.Withheld++
		} else {
			items = append(items, item)
		}
	}
	var referents []Referent
	for _, referent := range d.Referents {
		if referent.TLP > ceiling {
			withheld[referent.ID] = true
		} else {
			referents = append(referents, referent)
		}
	}
	if len(withheld) == 0 {
		return d
	}

	gone := withDependants(withheld, items)
	for i := range items {
		item := &items[i]
		if gone[item.ID] {
			item.Body, item.Label = nil, strings.ReplaceAll(item.Type, "-", " ")+" that concerns a withheld object"
		} else if body, changed := gone.prune(item.Body, item.TLP); changed {
			item.Body, item.Label = body, labelOf(body)
		}
	}
	for i := range referents {
		referents[i].Body, _ = gone.prune(referents[i].Body, referents[i].TLP)
	}
	whole := d
	d.Items, d.Referents = items, referents
	d.Seeds, d.Matches = withheld.pruneGraph(d.Seeds, d.Matches)
	return withheld.pruneWriting(d, secretTerms(whole, d, withheld))
}

func labelOf(body []byte) string {
	object, err := stix.Parse(body)
	if err != nil {
		return redacted
	}
	return object.Label()
}

// idSet holds ids in the form of [stix.Printable].
type idSet map[string]bool

func (s idSet) has(id string) bool {
	if known := techniqueOf(id); known != nil && s[known.ID()] {
		return true
	}
	return s[stix.Printable(id)]
}

func (s idSet) removeFrom(ids []string) []string { return slices.DeleteFunc(slices.Clone(ids), s.has) }

// pruneGraph also drops a seed that matched only withheld objects: its value is theirs.
func (s idSet) pruneGraph(seeds []Seed, matches []Match) ([]Seed, []Match) {
	matchesWithheld, matchesShown := idSet{}, idSet{}
	var kept []Match
	for _, match := range matches {
		if s[match.Source] || s[match.Target] {
			matchesWithheld[match.Source] = true
		} else {
			matchesShown[match.Source] = true
			kept = append(kept, match)
		}
	}
	return slices.DeleteFunc(slices.Clone(seeds), func(seed Seed) bool {
		return s[seed.ID] || (matchesWithheld[seed.ID] && !matchesShown[seed.ID])
	}), kept
}

// pruneWriting takes the ids, and the terms if there are any, out of what analysts wrote.
func (s idSet) pruneWriting(d Dossier, terms *regexp.Regexp) Dossier {
	redact := func(text string) string {
		text = string(s.redact([]byte(text)))
		if terms != nil {
			return terms.ReplaceAllLiteralString(text, redacted)
		}
		return text
	}
	d.Title, d.Description, d.CampaignIDs = redact(d.Title), redact(d.Description), s.removeFrom(d.CampaignIDs)
	d.Hypotheses, d.Notes = slices.Clone(d.Hypotheses), slices.Clone(d.Notes)
	for i := range d.Hypotheses {
		h := &d.Hypotheses[i]
		h.Title, h.Description = redact(h.Title), redact(h.Description)
		h.Tags, h.Supporting, h.Refuting = s.removeFrom(h.Tags), s.removeFrom(h.Supporting), s.removeFrom(h.Refuting)
	}
	for i := range d.Notes {
		d.Notes[i].Content = redact(d.Notes[i].Content)
	}
	return d
}
