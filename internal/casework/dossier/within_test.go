package dossier_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/custody/custody/internal/casework/dossier"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/stix/author"
)

// spell turns each <kind> or <kind name> into an id.
func spell(text string) string {
	for {
		before, rest, found := strings.Cut(text, "<")
		if !found {
			return text
		}
		inner, after, _ := strings.Cut(rest, ">")
		kind, name, _ := strings.Cut(inner, " ")
		text = before + author.ID(kind, name) + after
	}
}

func item(id string, level stix.TLP, properties string) dossier.Item {
	id = spell(id)
	kind, _, _ := strings.Cut(id, "--")
	body := fmt.Sprintf(`{"type":%q,"id":%q%s}`, kind, id, spell(properties))
	return dossier.Item{ID: id, Type: kind, Label: "label", TLP: level, Body: []byte(body)}
}

func referent(id string, level stix.TLP, properties string) dossier.Referent {
	it := item(id, level, properties)
	return dossier.Referent{ID: it.ID, TLP: level, Body: it.Body}
}

func equal(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func TestWithinPrunesABody(t *testing.T) {
	const falls = "falls"
	for name, c := range map[string]struct{ id, given, want string }{
		"nothing withheld in it": {
			"<note>", `,"n":1.50,"object_refs":["<tool>","<tool absent>"]`, `,"n":1.50,"object_refs":["<tool>","<tool absent>"]`,
		},
		"one of a list": {
			"<report>", `,"n":1e400,"x":[],"object_refs":["<file red>","<tool>"]`, `,"n":1e400,"x":[],"object_refs":["<tool>"]`,
		},
		"an optional list":   {"<malware>", `,"sample_refs":["<file red>"],"name":"N"`, `,"name":"N"`},
		"an unfiled author":  {"<malware>", `,"created_by_ref":"<identity red>"`, ``},
		"an escaped name":    {"<malware>", `,"created_by_re\u0066":"<identity red>"`, ``},
		"a nested reference": {"<file>", `,"extensions":{"x":{"a":1,"b_ref":"<file red>"}}`, `,"extensions":{"x":{"a":1}}`},
		"a nested need":      {"<file>", `,"extensions":{"archive-ext":{"comment":"c","contains_refs":["<file red>"]}}`, ``},
		"an id in a text": {
			"<malware>", `,"description":"See\n<file red>, <tool>."`, `,"description":"See\n[withheld], <tool>."`,
		},
		"one end of traffic":       {"<network-traffic>", `,"src_ref":"<file red>","dst_ref":"<tool>"`, `,"dst_ref":"<tool>"`},
		"an analysis with verdict": {"<malware-analysis>", `,"result":"benign","analysis_sco_refs":["<file red>"]`, `,"result":"benign"`},
		"where it was sighted": {
			"<sighting>", `,"sighting_of_ref":"<tool>","where_sighted_refs":["<identity red>"]`, `,"sighting_of_ref":"<tool>"`,
		},
		"a withheld marking": {
			"<malware>", `,"object_marking_refs":["<marking-definition red>"]`,
			`,"object_marking_refs":["` + stix.Green.MarkingID() + `"]`,
		},
		"a relationship":  {"<relationship>", `,"source_ref":"<tool>","target_ref":"<file red>"`, falls},
		"an unfiled end":  {"<relationship>", `,"source_ref":"<identity red>","target_ref":"<tool>"`, falls},
		"a sighting":      {"<sighting>", `,"sighting_of_ref":"<file red>"`, falls},
		"a required list": {"<note>", `,"object_refs":["<file red>"]`, falls},
	} {
		t.Run(name, func(t *testing.T) {
			d := dossier.Dossier{
				Items: []dossier.Item{
					item(c.id, stix.Green, c.given), item("<tool>", stix.NoTLP, ""), item("<file red>", stix.Red, ""),
				},
				Referents: []dossier.Referent{
					referent("<identity red>", stix.Red, ""), referent("<marking-definition red>", stix.Red, ""),
				},
			}
			before := fmt.Sprint(d)
			shown := d.Within(stix.Green)
			equal(t, "the original", fmt.Sprint(d), before)
			equal(t, "items, withheld, referents", []int{len(shown.Items), shown.Withheld, len(shown.Referents)}, []int{2, 1, 0})
			want := item(c.id, stix.Green, c.want).Body
			if c.want == falls {
				want = nil
			}
			equal(t, "body", string(shown.Items[0].Body), string(want))
			equal(t, "at red", d.Within(stix.Red), d)
		})
	}
}

func TestWhatRestsOnAFallenItemFallsToo(t *testing.T) {
	shown := dossier.Dossier{Items: []dossier.Item{
		item("<report>", stix.NoTLP, `,"object_refs":["<opinion>","<tool>"]`),
		item("<opinion>", stix.NoTLP, `,"object_refs":["<note>","<malware>"]`),
		item("<note>", stix.NoTLP, `,"object_refs":["<relationship>"]`),
		item("<relationship>", stix.NoTLP, `,"source_ref":"<tool>","target_ref":"<malware>"`),
		item("<tool>", stix.Green, ""), item("<malware>", stix.Amber, ""),
	}}.Within(stix.Green)
	equal(t, "exported", slices.Collect(shown.Objects()), [][]byte{
		item("<report>", 0, `,"object_refs":["<tool>"]`).Body, item("<tool>", 0, "").Body,
	})
	equal(t, "label", shown.Items[2].Label, "note that concerns a withheld object")
	equal(t, "withheld", shown.Withheld, 1)
}

func TestWithinPrunesTheGraphAndTheWriting(t *testing.T) {
	amber, tool, campaign := spell("<malware>"), spell("<tool>"), spell("<campaign>")
	shown := dossier.Dossier{
		Items:       []dossier.Item{item(amber, stix.Amber, ""), item(tool, stix.Green, "")},
		Referents:   []dossier.Referent{{ID: campaign, TLP: stix.Red}, {ID: "unfiled", TLP: stix.Red}},
		CampaignIDs: []string{campaign, "other"},
		Hypotheses:  []dossier.Hypothesis{{Supporting: []string{amber, tool}, Refuting: []string{tool, amber}}},
		Notes:       []dossier.Note{{Content: "Compare " + amber + "."}},
		Seeds:       []dossier.Seed{{ID: "only"}, {ID: "both"}, {ID: "none"}, {ID: "unfiled"}},
		Matches: []dossier.Match{
			{Source: "only", Target: amber}, {Source: "both", Target: amber}, {Source: "both", Target: tool},
			{Source: amber, Target: tool},
		},
	}.Within(stix.Green)
	equal(t, "campaigns", shown.CampaignIDs, []string{"other"})
	equal(t, "hypotheses", shown.Hypotheses, []dossier.Hypothesis{{Supporting: []string{tool}, Refuting: []string{tool}}})
	equal(t, "note", shown.Notes[0].Content, "Compare [withheld].")
	equal(t, "seeds", shown.Seeds, []dossier.Seed{{ID: "both"}, {ID: "none"}})
	equal(t, "matches", shown.Matches, []dossier.Match{{Source: "both", Target: tool}})
}

func exportedIDs(t *testing.T, d dossier.Dossier) (ids []string) {
	t.Helper()
	for body := range d.Objects() {
		object, err := stix.Parse(body)
		if err != nil {
			t.Fatal(err)
		}
		ids = append(ids, object.ID())
	}
	return ids
}

func TestAuthorsAndMarkingsTravelOnlyWithWhatNamesThem(t *testing.T) {
	d := dossier.Dossier{
		Items: []dossier.Item{
			item("<tool>", stix.Green, `,"created_by_ref":"<identity a>","x_peer_ref":"<identity b>"`),
			item("<malware>", stix.Amber, `,"created_by_ref":"<identity b>"`),
		},
		Referents: []dossier.Referent{
			referent("<identity a>", stix.NoTLP, `,"object_marking_refs":["<marking-definition>"]`),
			referent("<identity b>", stix.NoTLP, ""), referent("<marking-definition>", stix.NoTLP, `,"created_by_ref":"<identity a>"`),
		},
	}
	equal(t, "at green", exportedIDs(t, d.Within(stix.Green)), strings.Fields(spell("<tool> <identity a> <marking-definition>")))
	equal(t, "whole", exportedIDs(t, d), strings.Fields(spell("<tool> <malware> <identity a> <identity b> <marking-definition>")))
}

func TestATechniqueIsExportedUnderItsStandardID(t *testing.T) {
	standard := author.Technique("T1046").ID()
	uses := item("<relationship>", stix.NoTLP, `,"source_ref":"<tool>","target_ref":"attack-pattern--T1046"`)
	for _, filed := range [][]string{nil, {"attack-pattern--T1046"}, {"attack-pattern--T1046", standard}} {
		d := dossier.Dossier{Items: []dossier.Item{uses}}
		for _, id := range filed {
			d.Items = append(d.Items, item(id, stix.NoTLP, ""))
		}
		equal(t, "ids", exportedIDs(t, d), []string{uses.ID, standard})
		equal(t, "body", slices.Collect(d.Objects())[0], bytes.ReplaceAll(uses.Body, []byte("attack-pattern--T1046"), []byte(standard)))
	}
	marked := dossier.Dossier{Items: []dossier.Item{uses, item(standard, stix.Red, "")}}
	equal(t, "with the technique withheld", exportedIDs(t, marked.Within(stix.Green)), []string(nil))
}

func TestTheGroupingIsMarkedAndDatedByWhatItHolds(t *testing.T) {
	d := dossier.Dossier{ID: "case", Items: []dossier.Item{item("<tool>", stix.Green, ""), item("<malware>", stix.Red, "")}}
	d.Items[0].FiledAt = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	d.Items[1].FiledAt = d.Items[0].FiledAt.Add(time.Hour)
	var out bytes.Buffer
	if err := d.Within(stix.Amber).WriteBundle(&out, "amber"); err != nil {
		t.Fatal(err)
	}
	var bundle struct{ Objects []map[string]any }
	if err := json.Unmarshal(out.Bytes(), &bundle); err != nil {
		t.Fatal(err)
	}
	grouping := bundle.Objects[0]
	equal(t, "markings", grouping["object_marking_refs"], []any{stix.Green.MarkingID()})
	equal(t, "references", grouping["object_refs"], []any{d.Items[0].ID})
	equal(t, "modified", grouping["modified"], "2026-03-01T00:00:00.000000Z")
}
