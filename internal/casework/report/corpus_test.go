package report_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/custody/custody/internal/intel/value"

	"github.com/custody/custody/internal/casework/dossier"
	"github.com/custody/custody/internal/casework/report"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/testkit/corpus"
)

func bundle(t *testing.T, path string) (objects []*stix.Object) {
	t.Helper()
	file, err := os.Open(corpus.Path(t, "stix", path))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for entry, err := range stix.Entries(file, stix.FormBundle,
		stix.Limits{BodyBytes: 1 << 28, Objects: 1e6, ObjectBytes: 1 << 24, Depth: 64}, 0) {
		if err != nil || entry.Object == nil {
			t.Fatal(err, entry.Rejection)
		}
		objects = append(objects, entry.Object)
	}
	return objects
}

// around files what holds a seed, and its neighbours by relationship.
func around(objects []*stix.Object, seed string) dossier.Dossier {
	d := dossier.Dossier{Title: "Activity around " + seed, Seeds: []dossier.Seed{{ID: "seed", Type: "auto", Value: seed}}}
	links := map[string]stix.LinkType{}
	for _, o := range objects {
		if slices.Contains(o.Names(), stix.FoldName(seed)) ||
			slices.ContainsFunc(o.Values(), func(v value.Value) bool { return v.Text == seed }) {
			links[o.ID()] = stix.Inferred
			d.Matches = append(d.Matches, dossier.Match{Source: "seed", Target: o.ID()})
		}
	}
	for _, o := range objects {
		if source, target := o.Text("source_ref"), o.Text("target_ref"); links[source] == stix.Inferred ||
			links[target] == stix.Inferred {
			for _, id := range []string{o.ID(), source, target} {
				if links[id] == "" {
					links[id] = stix.Suggested
				}
			}
		}
	}
	for _, o := range objects {
		if link := links[o.ID()]; link != "" {
			d.Items = append(d.Items, itemOf(o, stix.Platform, link))
		}
	}
	return d
}

// Set CUSTODY_TEST_REPORTS to a folder to keep the reports and read them.
func TestReportsOnPublicData(t *testing.T) {
	apt1 := bundle(t, "oasis/examples/threat-reports/apt1.json")
	whole := dossier.Dossier{Title: "APT1", Description: "What is known of APT1, and whether it concerns us."}
	for _, o := range apt1 {
		whole.Items = append(whole.Items, itemOf(o, stix.External, stix.Confirmed))
	}
	whole.Hypotheses = []dossier.Hypothesis{
		{
			ID: "h1", Title: "APT1 is state-sponsored", Status: "supported", SourceReliability: "B",
			InformationCredibility: 2, Supporting: []string{apt1[0].ID(), apt1[1].ID()},
		},
		{ID: "h2", Title: "The operators deploy ransomware", Status: "open", SourceReliability: "F", InformationCredibility: 6},
	}
	for _, c := range []struct {
		name    string
		dossier dossier.Dossier
		says    []string
	}{
		{"apt1", whole, []string{"also known as Comment Crew", "Motivation: organizational gain", "the source is usually reliable"}},
		{"hugesoft", around(apt1, "hugesoft.org"), []string{"started from `hugesoft[.]org`", "Block and hunt for 1 domain"}},
		{
			"apt29", around(bundle(t, "attack-enterprise/enterprise-18.1-subset.json"), "APT29"),
			[]string{"centres on the intrusion set **APT29**", "G0016", "Foreign Intelligence Service"},
		},
		{
			"pegasus", around(bundle(t, "amnesty/pegasus.stix2"), "weather4free.com"),
			[]string{"points to **Pegasus**", "`weather4free[.]com`"},
		},
	} {
		for _, kind := range []report.Type{report.Tactical, report.Operational, report.Strategic} {
			t.Run(c.name+"/"+string(kind), func(t *testing.T) {
				r := drafted(c.dossier, kind, stix.Amber)
				markdown, html := render(t, r)
				says(t, markdown, c.says...)
				omits(t, markdown+html, "(Citation", "attack.mitre.org", "hugesoft.org", "weather4free.com", "<a ", "%!")
				omits(t, prose(r.Sections), "indicator--", "relationship--", "malware--")
				if folder := os.Getenv("CUSTODY_TEST_REPORTS"); folder != "" {
					for extension, text := range map[string]string{".md": markdown, ".html": html} {
						if err := os.WriteFile(filepath.Join(folder, c.name+"-"+string(kind)+extension), []byte(text),
							0o600); err != nil {
							t.Fatal(err)
						}
					}
				}
			})
		}
	}
}
