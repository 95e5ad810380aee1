package report_test

import (
	"strings"
	"testing"
	"time"

	"github.com/custody/custody/internal/casework/dossier"
	"github.com/custody/custody/internal/casework/gap"
	"github.com/custody/custody/internal/casework/report"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
)

var now = time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)

func itemOf(o *stix.Object, origin stix.Origin, link stix.LinkType) dossier.Item {
	level, _ := o.Marking()
	return dossier.Item{ID: o.ID(), Type: o.Kind(), Label: o.Label(), Body: o.Raw(), TLP: level, Origin: origin, LinkType: link}
}

func drafted(d dossier.Dossier, kind report.Type, level stix.TLP) report.Report {
	d = d.Within(level)
	return report.Report{
		ID: "7b0c5a52-3f0e-4a8e-9d55-0c1f6f1f2a10", InvestigationID: "c2f4e0de-61b7-4c0b-8a55-52a5d3f0b7e4", Title: d.Title,
		Status: "draft", Author: "ada", Type: kind, TLP: level, CreatedAt: now, UpdatedAt: now,
		Sections: report.Draft(d, gap.Find(d, now), kind, now),
	}
}

func render(t *testing.T, r report.Report) (markdown, html string) {
	t.Helper()
	var m, h strings.Builder
	if err := r.WriteMarkdown(&m); err != nil {
		t.Fatal(err)
	}
	if err := r.WriteHTML(&h); err != nil {
		t.Fatal(err)
	}
	return m.String(), h.String()
}

func prose(s report.Sections) string {
	return strings.Join([]string{s.ExecutiveSummary, s.KeyFindings, s.Judgements, s.Recommendations, s.GapsAndCaveats}, "\n\n")
}

func says(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("no %q in:\n%.3000s", phrase, text)
		}
	}
}

func omits(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if i := strings.Index(text, phrase); i >= 0 {
			t.Errorf("%q in: …%.200s…", phrase, text[max(0, i-80):])
		}
	}
}

func TestParseType(t *testing.T) {
	for s, want := range map[string]report.Type{
		"": report.Tactical, "Technical": report.Tactical, " OPERATIONAL ": report.Operational,
		"executive": report.Strategic, "strategic": report.Strategic,
	} {
		if got, err := report.ParseType("report_type", s); got != want || err != nil {
			t.Errorf("%q is %q, %v", s, got, err)
		}
	}
	_, err := report.ParseType("report_type", "weekly")
	says(t, fault.Message(err), "report_type", "tactical")
}
