package report_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/custody/custody/internal/casework/dossier"
	"github.com/custody/custody/internal/casework/report"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/stix/author"
)

func object(kind, name string) author.Object {
	return author.New(author.ID(kind, name), now).With("name", name)
}

func indicator(pattern string) author.Object {
	return author.New(author.ID("indicator", pattern), now).With("pattern", pattern).With("pattern_type", "stix")
}

func domain(name string) author.Object { return indicator("[domain-name:value = '" + name + "']") }

func related(source author.Object, verb string, target author.Object) author.Object {
	return author.Relationship(author.ID("relationship", source.ID(), verb, target.ID()), now, source.ID(), verb, target.ID())
}

func filed(t testing.TB, objects ...author.Object) dossier.Dossier {
	t.Helper()
	d := dossier.Dossier{Title: "Harbour"}
	for _, o := range objects {
		parsed, err := stix.Parse(o.JSON())
		if err != nil {
			t.Fatal(err)
		}
		d.Items = append(d.Items, itemOf(parsed, stix.Sensor, stix.Confirmed))
	}
	return d
}

func TestAnEmptyInvestigationClaimsNothing(t *testing.T) {
	s := report.Draft(dossier.Dossier{}, nil, report.Tactical, now)
	says(t, prose(s), "No evidence has been filed", "names no actor", "no hypothesis", "no specific action", "found no gap")
	if s.Evidence.Items == nil {
		t.Error("the items would be null in JSON")
	}
}

func TestOnlyWhatIsCurrentAndSureIsBlocked(t *testing.T) {
	d := filed(t,
		domain("lead.example"),
		domain("live.example"),
		domain("old.example").With("valid_until", "2025-01-02T00:00:00Z"),
		domain("wrong.example").With("revoked", true),
		domain("good.example").With("indicator_types", []string{"benign"}),
		domain("later.example").With("valid_from", "2027-01-02T00:00:00Z"),
		indicator("[ipv4-addr:value = '192.0.2.0/24']"),
		indicator("[network-traffic:dst_ref.value = '198.51.100.7' AND network-traffic:dst_port = 4444]"),
		indicator("[ipv4-addr:value = '198.51.100.8' AND ipv4-addr:belongs_to_refs[*].number = 64496]"),
		indicator("[ipv4-addr:value = '10.0.0.1']"),
		author.Observable("domain-name", author.Object{"value": "seen.example"}),
		object("vulnerability", "CVE-2024-0001"),
	)
	d.Items[0].LinkType = stix.Suggested
	s := report.Draft(d, nil, report.Tactical, now)
	says(t, s.Recommendations,
		"Block and hunt for 1 domain:** `live[.]example`.", "Review and hunt for 1 domain:** `lead[.]example`.",
		"Search past logs for 1 domain:** `old[.]example`.", "Stop relying on 1 domain:** `wrong[.]example`.",
		"Monitor 1 address range", "Deploy 1 detection pattern", "no indicator covers:** `seen[.]example`.",
		"Block and hunt for 1 IP address:** `198[.]51[.]100[.]7`.", "Patch or mitigate CVE-2024-0001")
	omits(t, s.Recommendations, "good", "later", "10[.]0")
	says(t, s.KeyFindings, "1 is expired and 1 is revoked.", "**Expired** 2 January 2025")
}

func TestAnIndicatorLapsesWithItsSources(t *testing.T) {
	d := filed(t, domain("old.example"), domain("dropped.example"), domain("listed.example"), object("malware", "Wader"))
	d.Items[0].Expires = new(time.Date(2025, 1, 2, 0, 0, 0, 0, time.UTC))
	d.Items[1].Withdrawn, d.Items[3].Withdrawn = true, true
	s := report.Draft(d, nil, report.Tactical, now)
	says(t, s.Recommendations, "Block and hunt for 1 domain:** `listed[.]example`.", "Search past logs for 1 domain:** `old[.]example`.",
		"Review any block of 1 domain:** `dropped[.]example`.", "Check that endpoint protection detects")
	says(t, s.KeyFindings, "1 is expired and 1 is withdrawn.", "**Expired** 2 January 2025", "**Withdrawn**")
}

func TestFindingsFollowRelationshipsThatStand(t *testing.T) {
	actor := object("intrusion-set", "Heron").With("aliases", []string{"HERON", "Grey Bird"}).With("description",
		"[Heron](https://example.org/g) targets the U.S. Navy.(Citation: A (2020)) It runs <code>cmd.exe</code>. It is old.")
	ports, wader, stilt := object("identity", "Ports"), object("malware", "Wader"), object("malware", "Stilt")
	s := report.Draft(filed(t, actor, ports, wader, stilt, author.Technique("T1486"), author.Technique("T1566"),
		related(actor, "targets", ports), related(actor, "uses", wader), related(actor, "uses", stilt).With("revoked", true),
	), nil, report.Operational, now)
	says(t, s.KeyFindings, "also known as Grey Bird. Heron targets the U.S. Navy. It runs cmd.exe.\n",
		"Targets the identity Ports.", "Uses the malware Wader.", "| Initial access | 1 | Phishing (T1566) |\n| Impact |")
}

func TestJudgementsGiveGradesAndGrounds(t *testing.T) {
	wader, beacon := object("malware", "Wader"), domain("c2.example")
	d := filed(t, wader, beacon)
	d.Notes = []dossier.Note{{Content: "a working remark"}}
	d.Hypotheses = []dossier.Hypothesis{
		{Title: "An insider helped", Status: "open", SourceReliability: "F", InformationCredibility: 6},
		{
			Title: "Wader was used", Status: "supported", SourceReliability: "B", InformationCredibility: 2,
			Supporting: []string{wader.ID(), "tool--unfiled"}, Refuting: []string{beacon.ID()},
		},
	}
	s := report.Draft(d, nil, report.Strategic, now)
	says(t, s.Judgements, "B2: the source is usually reliable and the information is probably true",
		"for: Wader (malware).", "against: `c2[.]example` (indicator).")
	omits(t, prose(s), "working remark", "unfiled")
	if !strings.HasPrefix(s.ExecutiveSummary, "The hypothesis “**Wader was used**” is judged supported") {
		t.Errorf("a strategic summary begins: %s", s.ExecutiveSummary)
	}
}

func crowd(t testing.TB, indicators int) dossier.Dossier {
	objects := []author.Object{object("malware", "Wader")}
	for i := range indicators {
		o := domain(fmt.Sprintf("host%d.example", i))
		objects = append(objects, o, related(o, "indicates", objects[0]))
	}
	return filed(t, objects...)
}

func TestProseIsCappedAndEvidenceIsWhole(t *testing.T) {
	d := crowd(t, 1500)
	r := drafted(d, report.Tactical, stix.Amber)
	says(t, prose(r.Sections), "1,500 domains", "And 1,460 more", "and 1,492 more")
	if n := len(prose(r.Sections)); n > 6000 {
		t.Errorf("the prose has %d bytes", n)
	}
	markdown, html := render(t, r)
	for _, text := range []string{markdown, html} {
		if n := strings.Count(text, "indicator--") + strings.Count(text, "relationship--"); n != 3000 {
			t.Errorf("%d of 3000 ids are listed", n)
		}
	}
	if !reflect.DeepEqual(r, drafted(d, report.Tactical, stix.Amber)) {
		t.Error("two drafts differ")
	}
}

func BenchmarkDraft100000(b *testing.B) {
	d := crowd(b, 50_000)
	for b.Loop() {
		report.Draft(d, nil, report.Tactical, now)
	}
}

func TestOnlyAMaliciousSampleIsCalledMalware(t *testing.T) {
	draft := func(confidence int, result string) report.Sections {
		d := filed(t,
			object("malware", "invoice.eml").With("confidence", confidence).With(stix.OriginProperty, stix.Sandbox),
			object("malware-analysis", "Its analysis").With("result", result).With(stix.OriginProperty, stix.Sandbox))
		d.Items[0].Derived, d.Items[1].Derived = true, true
		return report.Draft(d, nil, report.Tactical, now)
	}
	suspicious := prose(draft(10, "suspicious"))
	says(t, suspicious, "Samples", "invoice.eml** (sample)")
	omits(t, suspicious, "malware", "Malware", "endpoint protection")
	says(t, prose(draft(85, "malicious")), "Malware and tools", "endpoint protection")
}
