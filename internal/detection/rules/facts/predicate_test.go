package facts

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/custody/custody/internal/intel/stix"
)

func example(t *testing.T) *Set {
	t.Helper()
	var objects []*stix.Object
	for _, body := range []string{
		`{"type":"indicator","id":"indicator--range","pattern":"[ipv4-addr:value = '192.0.2.0/24']","confidence":70,"valid_from":"2024-01-01T00:00:00Z"}`,
		`{"type":"indicator","id":"indicator--hash","pattern":"[file:hashes.md5 = '0123456789abcdef0123456789abcdef']","confidence":90}`,
		`{"type":"domain-name","id":"domain-name--1","value":"Bad.example","object_marking_refs":["marking-definition--own"]}`,
		`{"type":"marking-definition","id":"marking-definition--own","definition_type":"tlp","definition":{"tlp":"amber"}}`,
		`{"type":"intrusion-set","id":"bear","name":"Toy Bear","aliases":["Plush"],"created":"2020-01-01T00:00:00Z","last_seen":"2025-01-01T00:00:00Z"}`,
		`{"type":"attack-pattern","id":"attack-pattern--1","external_references":[{"external_id":"T1059.004"}]}`,
		`{"type":"relationship","id":"relationship--1","source_ref":"bear","relationship_type":"uses","target_ref":"malware--absent"}`,
	} {
		object, err := stix.Parse([]byte(body))
		if err != nil {
			t.Fatal(err)
		}
		objects = append(objects, object)
	}
	var sent bytes.Buffer
	for _, o := range Marked(objects) {
		if err := Write(&sent, o.Raw(), o.TLP); err != nil {
			t.Fatal(err)
		}
	}
	set, err := Read(&sent)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestPredicates(t *testing.T) {
	set := example(t)
	for call, want := range map[string]string{
		"has_ip 192[.]0[.]2[.]7": "indicator--range", "has_ip 192.0.0.0/16": "indicator--range", "has_ip 192.0.3.1": "",
		"has_domain BAD.example": "domain-name--1", "has_domain a.bad.example": "", "has_indicator domain *": "", "has_url *": "",
		"has_indicator * *": "indicator--hash indicator--range", "has_hash MD5 *": "indicator--hash", "has_hash sha256 *": "",
		"has_ttp t1059": "attack-pattern--1", "has_ttp T1059.001": "", "has_threat_actor plush": "bear", "has_malware *": "",
		"stix_rel intrusion-set uses malware": "relationship--1", "stix_rel malware uses *": "",
		"count_indicators 2 2": "indicator--hash indicator--range", "count_indicators 3": "",
		"confidence_above 0.69": "indicator--hash indicator--range", "confidence_above 0.7": "", "tlp_at_most green": "",
		"observed_after 2024-06-01": "bear", "observed_before 2024-06-01": "",
		"observed_before 2026-01-01": "bear indicator--range",
	} {
		words, trace := strings.Fields(call), Trace{Set: set}
		detail, err := trace.Ask(words[0], words[1:]...)
		if got := trace.Verdict(detail.Matched, nil).ObjectIDs; err != nil || detail.Matched != (want != "") ||
			!slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: %+v, %v", call, detail, err)
		}
	}
}

func TestTheSameContentTwiceIsOneMember(t *testing.T) {
	once := example(t).Objects()
	if twice := New(slices.Concat(once, once)).Objects(); len(twice) != len(once) {
		t.Errorf("%d members of %d objects", len(twice), len(once))
	}
}

func TestAMissNamesTheObjectsInTheWay(t *testing.T) {
	if detail, _ := (&Trace{Set: example(t)}).Ask("tlp_at_most", "green"); !slices.Equal(detail.ObjectIDs,
		[]string{"domain-name--1"}) {
		t.Errorf("%+v", detail)
	}
}

func TestABadCallIsRefusedBeforeItRuns(t *testing.T) {
	for _, call := range []string{
		"has_nothing x", "has_ip", "has_ip bad.example", "has_ttp 1059", "confidence_above 70",
		"tlp_at_most purple", "observed_after soon",
		"observed_after 9999-12-31T23:59:59-01:00",
	} {
		if words := strings.Fields(call); Check(words[0], words[1:]...) == nil {
			t.Errorf("%s passed", call)
		}
	}
}
