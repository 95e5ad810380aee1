package ingest

import (
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/commands/investigation"
	"github.com/custody/custody/commands/job"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/intel/stix"
)

const caseID = "6f1e2d3c-4b5a-4978-8695-a4b3c2d1e0f9"

func given(tenant string, history ...events.Event) (i investigation.Investigation) {
	for _, event := range append([]events.Event{events.InvestigationCreated{InvestigationID: caseID, OwnerID: "owner"}}, history...) {
		i = i.Evolve(events.Recorded{Envelope: events.Envelope{Tenant: tenant}, Event: event})
	}
	return i
}

func object(t *testing.T, properties string) *stix.Object {
	t.Helper()
	long := strings.NewReplacer(`"ID"`, `"`+stix.InvestigationProperty+`"`, `"ORIGIN"`, `"`+stix.OriginProperty+`"`,
		`"LINK"`, `"`+stix.LinkTypeProperty+`"`, `"CONFIDENCE"`, `"`+stix.ConfidenceProperty+`"`, "CASE", caseID)
	o, err := stix.Parse([]byte(`{"type":"note","id":"note--1"` + long.Replace(properties) + `}`))
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func TestRules(t *testing.T) {
	const stamp = `,"ID":"CASE","ORIGIN":"sensor"`
	addon, ai, platform := events.IngestRequested{Producer: "addon"}, events.IngestRequested{Producer: "ai"}, events.IngestRequested{Producer: "platform"}
	targeted := events.IngestRequested{Producer: "addon", InvestigationID: caseID}
	ours, gone := given("acme"), given("acme", events.InvestigationDeleted{})

	for name, c := range map[string]struct {
		request     events.IngestRequested
		destination investigation.Investigation
		sent, kept  string
		link        string
		warnings    []string
	}{
		"no context":              {addon, ours, ``, ``, "", nil},
		"a stamp":                 {addon, ours, stamp, stamp, "sensor inferred", nil},
		"a target":                {targeted, ours, ``, ``, "external confirmed", nil},
		"a target and own origin": {targeted, ours, `,"ORIGIN":"sensor","LINK":"suggested"`, `,"ORIGIN":"sensor","LINK":"suggested"`, "sensor suggested", nil},
		"a target deleted since":  {targeted, gone, ``, ``, "", []string{UnknownInvestigation}},
		"a bad id and a target":   {targeted, ours, `,"ID":null,"ORIGIN":"sensor"`, `,"ORIGIN":"sensor"`, "", []string{InvalidInvestigationID}},
		"a deleted investigation": {addon, gone, stamp, `,"ORIGIN":"sensor"`, "", []string{UnknownInvestigation}},
		"an origin in capitals":   {targeted, ours, `,"ORIGIN":"Sensor"`, `,"ORIGIN":"Sensor"`, "", []string{UnknownOrigin}},
		"every rule at once": {
			addon, given("globex"), `,"ID":"CASE","LINK":7,"CONFIDENCE":90`, `,"LINK":7`, "",
			[]string{UnknownOrigin, UnknownInvestigation, InvalidLinkType, ConfidenceStripped},
		},
		"ai at the ceiling":     {ai, ours, stamp + `,"CONFIDENCE":60`, stamp + `,"CONFIDENCE":60`, "sensor inferred", nil},
		"ai far above it":       {ai, ours, stamp + `,"CONFIDENCE":150`, stamp + `,"CONFIDENCE":60`, "sensor inferred", []string{ConfidenceClamped}},
		"ai with text":          {ai, ours, stamp + `,"CONFIDENCE":"90"`, stamp, "sensor inferred", []string{InvalidConfidence}},
		"platform, a fraction":  {platform, ours, stamp + `,"CONFIDENCE":50.5`, stamp, "sensor inferred", []string{InvalidConfidence}},
		"a user who is outside": {events.IngestRequested{OnlyOwnOf: "other"}, ours, stamp, stamp, "sensor suggested", nil},
		"the owner":             {events.IngestRequested{OnlyOwnOf: "owner"}, ours, stamp, stamp, "sensor inferred", nil},
		"unfiled by an analyst": {addon, given("acme", events.EvidenceUnfiled{ObjectID: "note--1"}), stamp, stamp, "", []string{UnfiledByAnalyst}},
		"relinked by an analyst": {
			targeted, given("acme", events.EvidenceRelinked{ObjectID: "note--1", LinkType: "suggested"}), ``, ``, "external suggested", nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			decision, kept := Rules{Tenant: "acme", Request: c.request}.Apply(object(t, c.sent), c.destination)
			var link string
			if decision.Link != nil {
				link = decision.Link.Origin + " " + decision.Link.LinkType
			}
			var codes []string
			for _, warning := range decision.Warnings {
				codes = append(codes, warning.Code)
			}
			if link != c.link || !slices.Equal(codes, c.warnings) || (decision.Outcome == events.Filed) != (c.link != "") {
				t.Errorf("%s as %q with %v", decision.Outcome, link, codes)
			}
			if want := object(t, c.kept).Raw(); string(kept.Raw()) != string(want) {
				t.Errorf("kept %s, want %s", kept.Raw(), want)
			}
		})
	}
}

func TestAnotherTenantsInvestigationReadsAsAnUnknownOne(t *testing.T) {
	stamped, rules := object(t, `,"ID":"CASE","ORIGIN":"sensor"`), Rules{Tenant: "acme"}
	foreign, _ := rules.Apply(stamped, given("globex"))
	unknown, _ := rules.Apply(stamped, investigation.Investigation{})
	shown, _ := events.Marshal(foreign.Redacted())
	if want, _ := events.Marshal(unknown); string(shown) != string(want) || foreign.OtherTenant != "globex" {
		t.Errorf("other tenant %q, shown as %s", foreign.OtherTenant, shown)
	}
}

func TestADecisionCutsWhatItQuotes(t *testing.T) {
	decision, kept := Rules{}.Apply(object(t, `,"ORIGIN":"x`+strings.Repeat("é", 5000)+`"`), investigation.Investigation{})
	if _, err := events.Marshal(decision); err != nil || len(decision.Claimed.Origin) != 1023 || len(kept.Raw()) < 10000 {
		t.Errorf("quoted %d bytes and kept %d (%v)", len(decision.Claimed.Origin), len(kept.Raw()), err)
	}
}

func TestAResendTakesUpOnlyWhatStopped(t *testing.T) {
	first := Ingest{Request: events.IngestRequested{IngestID: "i", JobID: "j1", Decided: events.Tally{Filed: 2}}}
	again := events.IngestRequested{IngestID: "unused", JobID: "j2"}
	for _, c := range []struct {
		last job.State
		want events.Event
	}{
		{job.State{}, events.IngestRepeated{IngestID: "i"}},
		{job.State{Status: events.JobSuccess}, events.IngestRepeated{IngestID: "i"}},
		{job.State{Status: events.JobFailed}, events.IngestRequested{IngestID: "i", JobID: "j2", Decided: events.Tally{Filed: 2}}},
		{
			job.State{Status: events.JobCancelled, Resume: jsontext.Value(`{"filed":5,"rejected":1}`)},
			events.IngestRequested{IngestID: "i", JobID: "j2", Decided: events.Tally{Filed: 5, Rejected: 1}},
		},
	} {
		if got, err := first.Resend(again, c.last); err != nil || len(got) != 1 || got[0] != c.want {
			t.Errorf("after %q: %+v, %v", c.last.Status, got, err)
		}
	}
}
