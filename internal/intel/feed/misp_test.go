package feed

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/testkit/corpus"
	"github.com/custody/custody/internal/testkit/schematest"
)

const eventUUID = "5a000000-0000-4000-8000-000000000001"

func mispAttribute(kind, text string, more ...string) string {
	return fmt.Sprintf(`{"type":%q,"value":%q,"to_ids":true%s}`, kind, text, strings.Join(append([]string{""}, more...), ","))
}

func mispEvent(members ...string) string {
	return `{"info":"Wave","uuid":"` + eventUUID + `",` + strings.Join(members, ",") + `}`
}

func TestMISPIsReadInEachShapeThatItIsExported(t *testing.T) {
	a := mispAttribute("domain", "Bad.example", `"id":"173475"`)
	event := mispEvent(`"Attribute":[` + a + `]`)
	stub := mispAttribute("domain", "bad.example", `"Event":{"info":"Wave","uuid":"`+eventUUID+`","Tag":[{"name":"tlp:red"}]}`, `"Object":{"id":"4"}`)
	expectOutlines(t, Options{}, map[string]string{
		event:                                       "Wave; bad.example",
		`{"Event":` + event + `}`:                   "Wave; bad.example",
		`[` + event + `]`:                           "Wave; bad.example",
		`[{"Event":` + event + `}]`:                 "Wave; bad.example",
		`{"response":[{"Event":` + event + `}]}`:    "Wave; bad.example",
		`{"response":{"Event":[` + event + `]}}`:    "Wave; bad.example",
		`{"response":{"Attribute":[` + a + `]}}`:    "bad.example",
		`{"Attribute":` + a + `}`:                   "bad.example",
		`[` + a + `]`:                               "bad.example",
		`[` + stub + `]`:                            "bad.example red",
		`{"response":{"Attribute":[` + stub + `]}}`: "bad.example red",
		`{"response":[]}`:                           "",
		`{"response":{"Attribute":[]}}`:             "",
		`{"response":"denied"}`:                     "!not a MISP event",
		`{"Event":{"id":"4"}}`:                      "!not a MISP event",
		`{"Event":` + event:                         "!not valid JSON",

		`{"Object":{"Event":{"Tag":[{"name":"tlp:red"}]},"Attribute":[` + a + `]}}`: "bad.example red",

		`{"type":"x-call","id":"x-call--1","response":[]}`: "x-call--1",
	})
	expectOutlines(t, Options{Format: MISP}, map[string]string{
		`{"` + eventUUID + `":{"info":"Wave","timestamp":"1"}}`: "!manifest.json is read by a source",
		`{"name":"Authentication failed.","url":"/events"}`:     "!not a MISP event",
		`<html><body>Login</body></html>`:                       "!HTML page",
	})
}

func TestAMISPEventWithoutItsAttributesIsNoVersionOfIt(t *testing.T) {
	entries, err := readBody(t, `[`+mispEvent(`"attribute_count":"2"`)+`,`+mispEvent(`"attribute_count":"0"`)+`]`, Options{Format: MISP})
	if err != nil || len(entries) != 2 {
		t.Fatalf("got %s and %v", outline(entries), err)
	}
	if summary := entries[0]; summary.Rejection == nil || summary.Rejection.Code != "only_metadata" || summary.Part != "" {
		t.Errorf("the summary gave %+v", summary)
	}
	if emptied := entries[1]; emptied.Object == nil || emptied.Part != eventUUID {
		t.Errorf("the emptied event gave %+v", emptied)
	}
}

func TestEachMISPAttributeGivesWhatItsTypeSays(t *testing.T) {
	const md5 = "0123456789abcdef0123456789abcdef"
	for attributes, want := range map[string]string{
		mispAttribute("filename|md5", "a|b.exe|"+strings.ToUpper(md5)):                                       md5 + "; a|b.exe",
		mispAttribute("malware-sample", "a.exe|"+md5, `"data":"UEsDBA=="`):                                   md5 + "; a.exe",
		mispAttribute("domain|ip", "bad[.]example|192.0.2.7"):                                                "bad.example; 192.0.2.7",
		mispAttribute("ip-dst|port", "2001:DB8::1|443"):                                                      "2001:db8::1",
		mispAttribute("regkey|value", `HKCU\Run|a|b`):                                                        `HKEY_CURRENT_USER\Run`,
		mispAttribute("AS", "as64496"):                                                                       "AS64496",
		mispAttribute("vulnerability", "cve-2021-44228"):                                                     "CVE-2021-44228",
		mispAttribute("ip-src", "192.0.2.7", `"first_seen":"2024-03-01T10:00:00.000000+00:00"`):              "192.0.2.7 2024-03-01T10:00",
		mispAttribute("ip-src", "192.0.2.7", `"timestamp":1709287200`):                                       "192.0.2.7 2024-03-01T10:00",
		mispAttribute("ip-src", "192.0.2.7", `"deleted":"1"`):                                                "",
		mispAttribute("ip-src", "192.0.2.7", `"ShadowAttribute":[`+mispAttribute("ip-src", "192.0.2.8")+`]`): "192.0.2.7",
		`{"type":"ip-src","value":"192.0.2.7","to_ids":"0"}`:                                                 "ipv4-addr=192.0.2.7",
		mispAttribute("sha1", md5):                                                                           "not_a_value",
		mispAttribute("ip-dst", "a.example"):                                                                 "not_a_value",
		`{"type":"domain"}`:                                                                                  "not_a_value",
	} {
		entries, err := readBody(t, mispEvent(`"Attribute":[`+attributes+`]`), Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got, _, _ := strings.Cut(outline(entries[1:]), "@"); got != want {
			t.Errorf("%s\ngave %q\nwant %q", attributes, got, want)
		}
	}
}

func TestMISPTagsMarkAndName(t *testing.T) {
	tags := func(names ...string) string {
		var all []string
		for _, name := range names {
			all = append(all, fmt.Sprintf(`{"name":%q}`, name))
		}
		return `"Tag":[` + strings.Join(all, ",") + `]`
	}
	entries, err := readBody(t, mispEvent(
		`"Attribute":[`+mispAttribute("domain", "low.example", tags("tlp:white"))+`,`+
			mispAttribute("domain", "high.example", tags("TLP:RED", `misp-galaxy:rat="Moth"`))+`]`,
		`"Object":[{"deleted":true,"Attribute":[`+mispAttribute("domain", "gone.example")+`]},{"Attribute":[`+mispAttribute("domain", "in.example")+`]}]`,
		tags("tlp:amber", `misp-galaxy:mitre-intrusion-set="Heron - G9999"`, `misp-galaxy:mitre-attack-pattern="Phishing - T1566"`, `misp-galaxy:country="x"`),
	), Options{})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, e := range entries {
		level, _ := e.Object.Marking()
		got = append(got, e.Object.Type()+" "+e.Object.Label()+" "+level.String())
		if e.Part != eventUUID {
			t.Errorf("%s is in the part %q", e.ID, e.Part)
		}
	}
	want := []string{
		"report Wave amber", "intrusion-set Heron amber", "attack-pattern Phishing clear", "indicator low.example amber",
		"indicator high.example red", "malware Moth red", "relationship indicates red", "indicator in.example amber",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestALargeMISPEventHasSeveralReports(t *testing.T) {
	var attributes []string
	for i := range 5001 {
		attributes = append(attributes, mispAttribute("domain", fmt.Sprintf("host-%d.example", i)))
	}
	entries, err := readBody(t, mispEvent(`"Attribute":[`+strings.Join(attributes, ",")+`]`), Options{})
	if err != nil || len(entries) != 5003 || outline(entries[:3]) != "Wave; Wave (part 2); host-0.example" {
		t.Fatalf("got %d entries and %v", len(entries), err)
	}
	if refs := string(entries[1].Object.Get("object_refs").Raw()); refs != `["`+entries[5002].ID+`"]` {
		t.Errorf("the second report refers to %s", refs)
	}
}

func corpusText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// No type but those of addresses, domains, URLs, mail addresses and hashes may make a live value of text that looks like one.
func TestEveryMISPTypeGivesAValidPattern(t *testing.T) {
	var described struct{ Result struct{ Types []string } }
	if err := json.Unmarshal([]byte(corpusText(t, corpus.Path(t, "misp", "describeTypes.json"))), &described); err != nil {
		t.Fatal(err)
	}
	var domains []string
	for _, kind := range described.Result.Types {
		for _, text := range []string{"update.zip", `it's \ odd`} {
			entries, err := readBody(t, `[`+mispAttribute(kind, text)+`]`, Options{})
			if err != nil || len(entries) != 1 {
				t.Fatalf("%s gave %d entries and %v", kind, len(entries), err)
			}
			object := entries[0].Object
			if object == nil || kind == "stix2-pattern" {
				continue
			}
			if err := object.PatternError(); err != nil {
				t.Errorf("%s: %v", kind, err)
			}
			if live := object.Indicated(stix.Standing{}); len(live) > 0 && live[0].Kind == value.Domain {
				domains = append(domains, kind)
			}
		}
	}
	if want := []string{"hostname", "domain", "domain|ip", "url", "hostname|port", "onion-address"}; !slices.Equal(domains, want) {
		t.Errorf("these types made a live domain: %q", domains)
	}
}

func TestAMISPFeedAndItsExportsGiveTheSameValidObjects(t *testing.T) {
	read := func(pattern string) map[string][]string {
		ids := map[string][]string{}
		paths, _ := filepath.Glob(filepath.Join(corpus.Path(t, "misp"), pattern))
		for _, path := range paths {
			entries, err := readBody(t, corpusText(t, path), Options{Sender: "corpus"})
			if err != nil {
				t.Fatalf("%s: %v", path, err)
			}
			for _, e := range entries {
				if e.Rejection != nil {
					t.Errorf("%s: %s", path, e.Rejection.Message)
					continue
				}
				if err := schematest.Check(e.Object.Raw()); err != nil && e.Part != "" {
					t.Errorf("%s: %s: %v", path, e.ID, err)
				}
				ids[e.Part] = append(ids[e.Part], e.ID)
			}
		}
		return ids
	}
	feed, exported := read("feed/*-*.json"), read("export/*.json")
	if len(feed) != 11 {
		t.Fatalf("the feed has %d events", len(feed))
	}
	for event, ids := range feed {
		for _, id := range ids {
			if !slices.Contains(exported[event], id) {
				t.Errorf("the export of %s lacks %s", event, id)
			}
		}
	}
}

func TestOneMISPEventIsBoundedButNotTheirSum(t *testing.T) {
	limits := roomyLimits()
	limits.BodyBytes = 256 << 20
	survey := func(events ...string) error {
		_, err := Survey(strings.NewReader("["+strings.Join(events, ",")+"]"), Options{Format: MISP}, limits)
		return err
	}
	event := func(count int, attribute string) string {
		return mispEvent(`"Attribute":[` + strings.Repeat(attribute+",", count) + mispAttribute("domain", "bad.example") + `]`)
	}
	wordy := mispAttribute("domain", "wordy.example", `"category":"`+strings.Repeat("a", 1<<19)+`"`)
	for naming, tooLarge := range map[string]string{"200000 attributes": event(200_000, "{}"), "64 MiB": event(128, wordy)} {
		if err := survey(tooLarge); err == nil || !strings.Contains(err.Error(), naming) {
			t.Errorf("want %q named in %v", naming, err)
		}
	}
	if err := survey(event(65, wordy), event(65, wordy)); err != nil {
		t.Errorf("two events within the limit: %v", err)
	}
}
