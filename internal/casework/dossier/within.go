package dossier

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/custody/custody/internal/casework/disclosure"

	"github.com/custody/custody/internal/intel/stix"
)

// Within is [Dossier.Disclosed] for a caller that takes no error. If the workspace cannot be asked, it shows nothing.
func (d Dossier) Within(ceiling stix.TLP) Dossier {
	shown, _, err := d.Disclosed(context.Background(), ceiling)
	if err != nil {
		return Dossier{ID: d.ID, Tenant: d.Tenant, Title: disclosure.Withheld, Withheld: len(d.Items)}
	}
	return shown
}

// Disclosed returns what may be shown at a ceiling, with the check for whatever is then written from it. It leaves d as it is.
//
// Items that are marked above the ceiling, or that hold a restricted value, are only counted. Nothing that is left holds the id
// of one of them or of a referent above the ceiling, or mentions a restricted value. An item that STIX does not allow without
// such a reference stays, with no body and a neutral label. An unmarked object passes every ceiling.
func (d Dossier) Disclosed(ctx context.Context, ceiling stix.TLP) (Dossier, *disclosure.Check, error) {
	check, err := disclosure.New(ctx, cmp.Or(d.Workspace, disclosure.Workspace(new(standalone(d.Items)))), ceiling)
	if err != nil {
		return Dossier{}, nil, err
	}
	d.Items, d.Referents = slices.Clone(d.Items), slices.Clone(d.Referents)
	withheld := idSet{}
	// Each of these takes out what one part shows, once the check is settled.
	var redactions []func()
	readObject := func(id string, level stix.TLP, body *[]byte, label *string) {
		if level > ceiling {
			withheld[id] = true
			return
		}
		reading := check.ReadObject(*body)
		redactions = append(redactions, func() {
			if check.Shows(reading) {
				*body = check.RedactObject(*body)
				*label, withheld[id] = labelOf(*body), *body == nil
			}
		})
	}
	for i, item := range d.Items {
		readObject(item.ID, item.TLP, &d.Items[i].Body, &d.Items[i].Label)
		if item.FromOutside && item.TLP <= ceiling {
			check.Vouch(item.Body)
		}
	}
	for i, referent := range d.Referents {
		readObject(referent.ID, referent.TLP, &d.Referents[i].Body, new(string))
	}
	for _, seed := range d.Seeds {
		reading := check.Read(seed.Value)
		redactions = append(redactions, func() { withheld[seed.ID] = withheld[seed.ID] || check.Shows(reading) })
	}
	if err := check.Settle(ctx); err != nil {
		return Dossier{}, nil, err
	}
	for _, redact := range redactions {
		redact()
	}
	maps.DeleteFunc(withheld, func(_ string, is bool) bool { return !is })
	d = d.without(withheld)
	return d, check, check.RedactAll(ctx, d.writing()...)
}

// writing returns what analysts wrote, in lists of the dossier's own.
func (d *Dossier) writing() []*string {
	d.Hypotheses, d.Notes = slices.Clone(d.Hypotheses), slices.Clone(d.Notes)
	texts := []*string{&d.Title, &d.Description}
	for i := range d.Hypotheses {
		h := &d.Hypotheses[i]
		h.Tags = slices.Clone(h.Tags)
		texts = append(texts, &h.Title, &h.Description)
		for n := range h.Tags {
			texts = append(texts, &h.Tags[n])
		}
	}
	for i := range d.Notes {
		texts = append(texts, &d.Notes[i].Content)
	}
	return texts
}

// without takes some objects out of a dossier whose lists are its own, and every trace of their ids.
func (d Dossier) without(withheld idSet) Dossier {
	if len(withheld) == 0 {
		return d
	}
	filed := len(d.Items)
	items := slices.DeleteFunc(d.Items, func(item Item) bool { return withheld[item.ID] })
	referents := slices.DeleteFunc(d.Referents, func(referent Referent) bool { return withheld[referent.ID] })
	d.Withheld += filed - len(items)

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
	d.Items, d.Referents, d.CampaignIDs = items, referents, withheld.removeFrom(d.CampaignIDs)
	d.Seeds, d.Matches = withheld.pruneGraph(d.Seeds, d.Matches)
	for _, text := range d.writing() {
		*text = string(withheld.redact([]byte(*text)))
	}
	for i := range d.Hypotheses {
		h := &d.Hypotheses[i]
		h.Supporting, h.Refuting = withheld.removeFrom(h.Supporting), withheld.removeFrom(h.Refuting)
	}
	return d
}

func labelOf(body []byte) string {
	object, err := stix.Parse(body)
	if err != nil {
		return disclosure.Withheld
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

// pruneGraph also drops a seed that matched only withheld objects, or the report would say that it matched nothing.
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
