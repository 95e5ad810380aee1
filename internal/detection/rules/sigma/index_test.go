package sigma_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/custody/custody/internal/detection/logs"
	"github.com/custody/custody/internal/detection/rules/sigma"
	"github.com/custody/custody/internal/testkit/corpus"
	"github.com/custody/custody/internal/testkit/sigmarules"
)

// segmentOf cuts a body that is small enough for one segment.
func segmentOf(t testing.TB, body string) []byte {
	t.Helper()
	cutter := logs.NewCutter(strings.NewReader(body), logs.JSON, 1<<30)
	defer cutter.Close()
	var segment strings.Builder
	for cutter.More() {
		if err := cutter.WriteSegment(&segment); err != nil {
			t.Fatal(err)
		}
	}
	if err := cutter.Err(); err != nil {
		t.Fatal(err)
	}
	return []byte(segment.String())
}

// scan returns, for each rule that matches, the lines of its records.
func scan(t testing.TB, index *sigma.Index, stated logs.Source, records ...string) map[int][]int {
	t.Helper()
	var reader logs.Reader
	reader.Reset(segmentOf(t, strings.Join(records, "\n")), stated)
	lines := map[int][]int{}
	stopped := index.Scan(&reader, time.Hour, func(record *logs.Record, rules []int) {
		for _, rule := range rules {
			lines[rule] = append(lines[rule], record.Line)
		}
	})
	if reader.Skipped > 0 || stopped != nil {
		t.Fatalf("skipped %v, stopped %v", reader.Skips, stopped)
	}
	return lines
}

func indexOf(t testing.TB, bodies ...string) *sigma.Index {
	t.Helper()
	var rules []*sigma.Rule
	for _, body := range bodies {
		rules = append(rules, compile(t, body))
	}
	return sigma.NewIndex(rules)
}

func TestSelectionsHoldOnRecordsToo(t *testing.T) {
	for _, c := range selections {
		got := scan(t, indexOf(t, selecting(c.selection)), logs.Source{Product: "toy"}, c.miss, c.match, c.miss)
		if !slices.Equal(got[0], []int{2}) {
			t.Errorf("%s matches the lines %v", c.selection, got[0])
		}
	}
}

func readCorpus(t testing.TB, pattern string) (bodies []string) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(corpus.Path(t), pattern))
	for _, path := range paths {
		body, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		bodies = append(bodies, string(body))
	}
	if len(bodies) == 0 {
		t.Fatalf("the corpus has no %s", pattern)
	}
	return bodies
}

// A rule that only excludes matches every record that it sees.
func TestNoRuleFiresOnAnotherProductsRecords(t *testing.T) {
	products := []string{"windows", "zeek", "suricata", "aws", "linux"}
	var bodies []string
	for _, product := range products {
		bodies = append(bodies, "logsource: {product: "+product+"}\ndetection: {s: {Absent: x}, condition: not s}")
	}
	index := indexOf(t, append(bodies, readCorpus(t, "sigma-linux/*.yml")...)...)
	for own, folder := range []string{"windows", "zeek", "suricata", "cloudtrail"} {
		hits := scan(t, index, logs.Source{}, readCorpus(t, "logs/"+folder+"/*.json*")...)
		if len(hits[own]) == 0 {
			t.Errorf("the rule for %s sees none of its records", products[own])
		}
		for rule, lines := range hits {
			if rule != own {
				t.Errorf("rule %d fires on %d records of %s", rule, len(lines), folder)
			}
		}
	}
}

func TestARuleSeesTheRecordsOfItsLogsource(t *testing.T) {
	sysmon := func(id int) string {
		return fmt.Sprintf(`{"Event": {"System": {"EventID": %d, "Channel": "Microsoft-Windows-Sysmon/Operational"}}}`, id)
	}
	records := []string{sysmon(1), sysmon(13), `{"ts": 1, "id.orig_h": "192.0.2.1", "cookie": "x"}`, `{"of": "no source"}`}
	for logsource, want := range map[string][]int{
		"{}":                                  {1, 2, 3},
		"{product: Windows}":                  {1, 2},
		"{product: windows, service: sysmon}": {1, 2},
		"{category: process_creation}":        {1},
		"{product: windows, category: registry_event}": {2},
		"{product: windows, category: registry_add}":   nil,
		"{product: linux, category: process_creation}": nil,
		"{product: zeek, service: rdp}":                {3},
		"{product: zeek, service: dns}":                nil,
		"{product: [linux, macos]}":                    nil,
	} {
		index := indexOf(t, "logsource: "+logsource+"\ndetection: {s: {Absent: x}, condition: not s}")
		if got := scan(t, index, logs.Source{}, records...)[0]; !slices.Equal(got, want) {
			t.Errorf("%s sees the lines %v, want %v", logsource, got, want)
		}
	}
}

func TestAMissingFieldOf4688CountsAgainstAMatch(t *testing.T) {
	const event = `{"Event": {"System": {"EventID": 4688, "Channel": "Security"},
		"EventData": {"NewProcessName": "C:\\toy.exe", "ParentProcessName": "C:\\a.exe", "CommandLine": ""}}}`
	const selections = `
  image: {Image|endswith: toy.exe}
  parent: {ParentImage|endswith: b.exe}
  lacking: {OriginalFileName: toy.exe}
  unsigned: {Company: null}
  bare: {CommandLine: ''}
  same: {Image|fieldref: OriginalFileName}
  condition: `
	for _, c := range []struct {
		logsource, condition string
		want                 bool
	}{
		{"category: process_creation", "image and not parent", true},
		{"category: process_creation", "image or lacking", true},
		{"category: process_creation", "image and not (parent and lacking)", true},
		{"category: process_creation", "image and not lacking", false},
		{"category: process_creation", "image and not (parent or lacking)", false},
		{"category: process_creation", "image and unsigned", false},
		{"category: process_creation", "image and bare", false},
		{"category: process_creation", "image and not same", false},
		{"service: security", "image and not lacking", true},
	} {
		rule := compile(t, "logsource: {product: windows, "+c.logsource+"}\ndetection:"+selections+c.condition)
		inLog := len(scan(t, sigma.NewIndex([]*sigma.Rule{rule}), logs.Source{}, event)) > 0
		asObject := rule.Judge(eventsOf(t, logEvent("e", event))).Matched
		if inLog != c.want || asObject != c.want {
			t.Errorf("%s, %s: %t in a log and %t as an object", c.logsource, c.condition, inLog, asObject)
		}
	}
}

func TestALogEventMayStateItsLogsource(t *testing.T) {
	stating := func(id, logsource string) string {
		return fmt.Sprintf(`{"type": "x-log-event", "id": %q, "fields": {"A": 1}, "logsource": %s}`, id, logsource)
	}
	events := eventsOf(t, logEvent("none", `{"A": 1}`), stating("empty", "{}"), stating("zeek", `{"product": "Zeek", "service": "rdp"}`),
		stating("sysmon", `{"product": "windows", "category": "process_creation"}`))
	for logsource, want := range map[string]string{
		"{}":                            "empty none sysmon zeek",
		"{product: zeek, service: rdp}": "empty none zeek",
		"{product: zeek, service: dns}": "empty none",
		"{category: process_creation}":  "empty none sysmon",
	} {
		rule := compile(t, "logsource: "+logsource+"\n"+selecting("A: 1"))
		if got := strings.Join(rule.Judge(events).ObjectIDs, " "); got != want {
			t.Errorf("%s sees %q, want %q", logsource, got, want)
		}
	}
}

func TestAWindowsLogEventHasItsOwnNamesAndSigmas(t *testing.T) {
	events := eventsOf(t, logEvent("e", `{"Event": {"System": {"EventID": 1, "Channel": "Microsoft-Windows-Sysmon/Operational"},
		"EventData": {"Image": "toy.exe"}}}`))
	if !compile(t, selecting("{Image: toy.exe, EventID: 1, Event.EventData.Image: toy.exe}")).Matches(events) {
		t.Error("the rule misses the event")
	}
}

func TestASlowRuleIsStoppedAlone(t *testing.T) {
	index := indexOf(t, selecting(`A|re: '(?:[ab]{1,30}c?){30}\d'`), selecting("B: x"))
	const count = 200
	record := `{"B": "x", "A": "` + strings.Repeat("ab", 5000) + "\"}\n"
	var reader logs.Reader
	reader.Reset(segmentOf(t, strings.Repeat(record, count)), logs.Source{Product: "toy"})
	var hits int
	stopped := index.Scan(&reader, time.Second, func(*logs.Record, []int) { hits++ })
	if !slices.Equal(stopped, []int{0}) || hits != count {
		t.Errorf("stopped %v, with %d hits", stopped, hits)
	}
}

// windowsLoad is many rules, and the published Sysmon events that they are put to.
func windowsLoad(t testing.TB, count int) (*sigma.Index, []byte) {
	var bodies []string
	for _, rule := range sigmarules.Windows(count) {
		bodies = append(bodies, rule.Body)
	}
	return indexOf(t, bodies...), segmentOf(t, readCorpus(t, "logs/windows/sysmon.jsonl")[0])
}

func TestAScanAllocatesNothingForARecord(t *testing.T) {
	index, segment := windowsLoad(t, 300)
	var reader logs.Reader
	allocations := testing.AllocsPerRun(3, func() {
		reader.Reset(segment, logs.Source{})
		index.Scan(&reader, time.Hour, func(*logs.Record, []int) {})
	})
	if records := strings.Count(string(segment), "\n"); allocations > float64(records)/10 {
		t.Errorf("%v allocations for %d records", allocations, records)
	}
}

func BenchmarkIndex(b *testing.B) {
	index, segment := windowsLoad(b, 3000)
	var reader logs.Reader
	b.SetBytes(int64(len(segment)))
	for b.Loop() {
		reader.Reset(segment, logs.Source{})
		index.Scan(&reader, time.Hour, func(*logs.Record, []int) {})
	}
}
