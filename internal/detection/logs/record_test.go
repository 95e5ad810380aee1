package logs

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/testkit/corpus"
)

func recordOf(t *testing.T, text string, stated Source) *Record {
	t.Helper()
	var r Reader
	r.Reset([]byte(text), stated)
	record := r.Next()
	if record == nil {
		t.Fatalf("%s: %v", text, r.Skips)
	}
	return record
}

func fieldsOf(r *Record) (fields []string) {
	for _, f := range r.Fields() {
		fields = append(fields, fmt.Sprintf("%s=%s", f.Name, f.Text))
	}
	return fields
}

func TestARecordGivesItsStringsAndFields(t *testing.T) {
	r := recordOf(t, `{"a.b":"x\/y","a":{"c":[1,{"d":"\u0041"}],"e":[]},"f":null,"`+strings.Repeat("n", 251)+`":{"g":true}}`, Source{})
	if got := string(bytes.Join(slices.Collect(r.Strings()), []byte(" "))); got != "x/y A" {
		t.Errorf("strings: %s", got)
	}
	if got := strings.Join(fieldsOf(r), " "); got != "a.b=x/y a= a.c=1 a.c= a.c.d=A a.e= f= = =true" {
		t.Errorf("fields: %s", got)
	}
	if string(r.Get("a.b")) != "x/y" || r.Get("a") != nil || r.Get("f") != nil || r.Get("a.x") != nil {
		t.Error("Get finds only strings and numbers")
	}
	if example := recordOf(t, `{"a":"x`+strings.Repeat("é", 2000)+`"}`, Source{}).Example(); len(example) != 2047 || !utf8.ValidString(example) {
		t.Errorf("an example of %d bytes", len(example))
	}
}

const (
	sysmon    = `"Microsoft-Windows-Sysmon/Operational"`
	eventData = `"Image":"C:\\a.exe","Granted Access":"0x00001410"`
)

var sameEvent = map[string]string{
	"evtx_dump": `{"Event":{"System":{"Provider":{"#attributes":{"Name":"P"}},"EventID":{"#attributes":{"Qualifiers":0},"#text":1},` +
		`"TimeCreated":{"#attributes":{"SystemTime":"2026-01-31T09:30:00Z"}},"Channel":` + sysmon + `,"Computer":"pc"},"EventData":{` + eventData + `}}}`,
	"evtx_dump, with attributes apart": `{"Event":{"System":{"Provider_attributes":{"Name":"P"},"Provider":null,"EventID":"1",` +
		`"TimeCreated_attributes":{"SystemTime":"2026-01-31T09:30:00Z"},"Channel":` + sysmon + `,"Computer":"pc"},` +
		`"UserData":{"X_attributes":{"xmlns":"x"},"X":{` + eventData + `}}}}`,
	"Winlogbeat": `{"@timestamp":"2026-01-31T09:30:00.000Z","winlog":{"provider_name":"P","event_id":"1","channel":` + sysmon +
		`,"computer_name":"pc","event_data":{` + eventData + `}}}`,
	"Winlogbeat, with its module": `{"@timestamp":"2026-01-31T09:30:00.000Z","process":{"executable":"C:\\a.exe"},"winlog":{"provider_name":"P",` +
		`"event_id":1,"channel":` + sysmon + `,"computer_name":"pc","event_data":{"GrantedAccess":"0x1410"}}}`,
	"NXLog": `{"EventTime":"2026-01-31 09:30:00","Hostname":"pc","EventID":1,"SourceName":"P","Channel":` + sysmon + `,` + eventData + `}`,
}

func TestEveryShapeOfAWindowsEventHasSigmasNames(t *testing.T) {
	for shipper, event := range sameEvent {
		r := recordOf(t, event, Source{})
		if at, _ := r.Time(); r.Source() != (Source{"windows", "sysmon", "process_creation"}) || at.Format(time.RFC3339) != "2026-01-31T09:30:00Z" {
			t.Errorf("%s: %v at %v", shipper, r.Source(), at)
		}
		for _, want := range []string{"EventID=1", "Computer=pc", "Provider_Name=P", `Image=C:\a.exe`, "GrantedAccess=0x1410"} {
			if !slices.Contains(fieldsOf(r), want) {
				t.Errorf("%s: no %s in %q", shipper, want, fieldsOf(r))
			}
		}
	}
}

func TestSecurity4688HasSysmonsNamesToo(t *testing.T) {
	r := recordOf(t, `{"EventID":4688,"Channel":"Security","NewProcessName":"a","ParentProcessName":"b","ProcessId":"0x10",`+
		`"SubjectDomainName":"D","SubjectUserName":"u","SubjectLogonId":"0x3e7","TargetUserName":"-","MandatoryLabel":"S-1-16-12288"}`, Source{})
	for _, want := range []string{"NewProcessName=a", "Image=a", "ParentImage=b", "ParentProcessId=16", `User=D\u`, "LogonId=0x3e7", "IntegrityLevel=High"} {
		if !slices.Contains(fieldsOf(r), want) {
			t.Errorf("no %s in %q", want, fieldsOf(r))
		}
	}
}

func TestARecordsSource(t *testing.T) {
	const deletion = `{"EventID":12,"Channel":` + sysmon + `,"EventType":"DeleteKey"}`
	for _, c := range []struct {
		record       string
		stated, want Source
	}{
		{deletion, Source{}, Source{"windows", "sysmon", "registry_delete"}},
		{deletion, Source{Product: "windows"}, Source{"windows", "sysmon", "registry_delete"}},
		{deletion, Source{Product: "linux"}, Source{Product: "linux"}},
		{`{"EventID":1,"Channel":"Linux-Sysmon/Operational"}`, Source{}, Source{"linux", "sysmon", "process_creation"}},
		{`{"EventID":1,"Channel":"Some/Other"}`, Source{}, Source{Product: "windows"}},
		{`{"event_id":1,"channel":"security"}`, Source{}, Source{}},
		{`{"ts":1,"id.orig_h":"a","cookie":"b"}`, Source{}, Source{Product: "zeek", Service: "rdp"}},
		{`{"ts":1,"id":{"orig_h":"a"},"qtype_name":"A"}`, Source{}, Source{Product: "zeek", Service: "dns"}},
		{`{"ts":1,"_path":"Weird"}`, Source{}, Source{Product: "zeek", Service: "weird"}},
		{`{"ts":1,"msg":"up"}`, Source{}, Source{}},
		{`{"message":"up"}`, Source{Category: "proxy"}, Source{Category: "proxy"}},
	} {
		if got := recordOf(t, c.record, c.stated).Source(); got != c.want {
			t.Errorf("%s stated as %v: got %v", c.record, c.stated, got)
		}
	}
	set := Source{"windows", "sysmon", "registry_set"}
	if !set.Fits(Source{Product: "windows", Category: "registry_event"}) || set.Fits(Source{Category: "registry_add"}) ||
		set.Fits(Source{Product: "zeek"}) || (Source{}).Fits(Source{}) {
		t.Error("a source fits the rules whose parts it has, and no others")
	}
}

func TestARecordsTime(t *testing.T) {
	const exact, whole = "2026-01-31T09:30:00.25Z", "2026-01-31T09:30:00Z"
	for members, want := range map[string]string{
		`"ts":1769851800.25`: exact, `"time":1769851800250`: exact, `"Timestamp":"1769851800250000000"`: exact, `"ts":1.7698518e9`: whole,
		`"timestamp":"2026-01-31T10:30:00.25+0100"`: exact, `"TimeCreated":"2026-01-31 04:30:00 -05:00"`: whole,
		`"date":1800000000,"eventTime":"2026-01-31T09:30:00Z"`: whole, `"date":"2026-01-31","time":"09:30:00"`: whole,
		`"Date/Time":"31/01/2026 09:30"`: whole, `"message":"2026-01-31 09:30:00,25 up"`: exact, `"ts":"x","_time":"2026-01-31t09:30z"`: whole,
		`"time":"01/02/2026 09:30"`: "", `"time":250000`: "", `"ts":"1601-01-01T00:00:00Z"`: "", `"ts":"2026-02-30T00:00:00Z"`: "", `"a":1`: "",
	} {
		at, own := recordOf(t, "{"+members+"}", Source{}).Time()
		if own != (want != "") || own && at.Format(time.RFC3339Nano) != want {
			t.Errorf("%s: got %v, %v", members, at, own)
		}
	}
}

// readAll asks of each record all that a batch does.
func readAll(r *Reader, segment []byte) (size int) {
	r.Reset(segment, Source{})
	for record := r.Next(); record != nil; record = r.Next() {
		for text := range record.Strings() {
			size += len(text)
		}
		record.Time()
		size += len(record.Source().Product) + len(record.Fields())
	}
	return size
}

func TestReadingAllocatesNothing(t *testing.T) {
	lines := append(slices.Collect(maps.Values(sameEvent)), `{"ts":1769851800.25,"id.orig_h":"a","conn_state":"S0","b":{"c":["\n"]}}`)
	segment := []byte(strings.Join(lines, "\n"))
	var r Reader
	var size int
	if n := testing.AllocsPerRun(10, func() { size = readAll(&r, segment) }); n != 0 || size == 0 {
		t.Errorf("%v allocations for %d bytes", n, size)
	}
}

func TestEveryFileOfTheCorpusIsReadWhole(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(corpus.Path(t, "logs"), "*", "*.json*"))
	got := map[string]int{}
	for _, file := range files {
		body, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		segments, err := cut(bytes.NewReader(body), JSON, input.GiB)
		var r Reader
		r.Reset(bytes.Join(segments, nil), Source{})
		for record := r.Next(); record != nil; record = r.Next() {
			if _, own := record.Time(); !own || len(record.Fields()) == 0 {
				t.Errorf("%s:%d has no time or no fields", file, record.Line)
			}
			got[filepath.Base(filepath.Dir(file))+" as "+record.Source().Product]++
			if record.Source().Product != "" && record.Source().Service == "" {
				t.Errorf("%s:%d has no service", file, record.Line)
			}
		}
		if err != nil || r.Skipped > 0 {
			t.Errorf("%s: %v, %v", file, err, r.Skips)
		}
	}
	// Five of Zeek's have only a time and a host, which anything might write.
	want := map[string]int{"cloudtrail as aws": 28, "suricata as suricata": 186, "windows as windows": 3160, "zeek as zeek": 24, "zeek as ": 5}
	if !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func BenchmarkRead(b *testing.B) {
	for _, file := range []string{"windows/sysmon.jsonl", "zeek/ssl.jsonl"} {
		b.Run(file, func(b *testing.B) {
			segment, err := os.ReadFile(corpus.Path(b, "logs", file))
			if err != nil {
				b.Fatal(err)
			}
			b.SetBytes(int64(len(segment)))
			for r := new(Reader); b.Loop(); {
				readAll(r, segment)
			}
		})
	}
}
