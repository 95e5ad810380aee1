package logs

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/platform/jsonscan"
)

func cut(body io.Reader, format Format, limit input.Size) (segments [][]byte, _ error) {
	c := NewCutter(body, format, limit)
	defer c.Close()
	for c.More() {
		var segment bytes.Buffer
		if err := c.WriteSegment(&segment); err != nil {
			return nil, err
		}
		segments = append(segments, segment.Bytes())
	}
	return segments, c.Err()
}

// outline has "line record" for each record, and then "line cause" for each that is skipped.
func outline(segments ...[]byte) []string {
	var records, skips []string
	var r Reader
	for _, segment := range segments {
		r.Reset(segment, Source{})
		for record := r.Next(); record != nil; record = r.Next() {
			records = append(records, fmt.Sprintf("%d %s", record.Line, record.Raw))
		}
		for _, skip := range r.Skips {
			for why, reason := range reasons {
				if reason == skip.Reason {
					skips = append(skips, fmt.Sprintf("%d %s", skip.Line, why))
				}
			}
		}
	}
	return append(records, skips...)
}

var tooLong = strings.Repeat("x", 4*maxRecord)

var bodies = []struct {
	name   string
	format Format
	body   string
	want   string
}{
	{"nothing", JSON, " \n", ``},
	{"a line each", JSON, "{\"a\":1}\r\n\r\n{\"a\":2}\n{\"a\":3}", `1 {"a":1}|3 {"a":2}|4 {"a":3}`},
	{"one after another", JSON, "{\"a\":1}{\"a\":2} {}\n{\"a\":3},\n", `1 {"a":1}|1 {"a":2}|1 {}|2 {"a":3}`},
	{"indented", JSON, "{\n  \"a\": {\n  }\n}\n{\"a\":{}\n,\"b\":2}\n", `1 {"a": {}}|5 {"a":{},"b":2}`},
	{"lists", JSON, "[\n{\"a\":1},\n{\"a\":2}\n][][{}, 7, {}]", `2 {"a":1}|3 {"a":2}|4 {}|4 {}|4 not-object`},
	{"CloudTrail's, joined", JSON, "{\"Records\":[{\"a\":1}]}\n{ \"Records\" : [{\"a\":2}], \"Next\":\"}\"}{}", `1 {"a":1}|2 {"a":2}|2 {}|2 after-list`},
	{"Records that are no list", JSON, `{"Records":3}`, `1 {"Records":3}`},
	{"joined files", JSON, "\ufeff{\"a\":1}\n\ufeff{\"a\":2}\n\x00\x00\x1e{\"a\":3}\n\x1a", `1 {"a":1}|2 {"a":2}|3 {"a":3}`},
	{"UTF-16", JSON, "\xff\xfe{\x00}\x00", `1 {}`},
	{"broken lines", JSON, "{\"a\":\n{\"a\":2}\n{\"a\":\"x\n{\"a\":4}\n{a}\n{}\n[INFO] {up}\nup\n{\"a\":", `2 {"a":2}|4 {"a":4}|6 {}|1 broken|3 broken|5 broken|7 not-object|8 not-object|9 cut-short`},
	{"broken and indented", JSON, "[\n {\n  \"a\": \"x,\n  \"b\": {\n  }\n },\n {\n  \"a\": 2\n }\n]", `7 {"a": 2}|2 broken`},
	{"broken in a list on one line", JSON, `[{"a":x,"b":{"c":"}"}},{"a":2}]`, `1 {"a":2}|1 broken`},
	{"overlong", JSON, "{\"a\":\"" + tooLong + "\"}\n{}\n[{\"a\":\"" + tooLong + "\"},{}]", `2 {}|3 {}|1 overlong|3 overlong`},
	{"too deep", JSON, "{\"a\":" + strings.Repeat("[", 100) + "}\n{}\n", `2 {}|1 too-deep`},

	{"lines", Lines, "#line 9\r\n\n\"a\"\\\tb\rc\xff", `1 {"message":"#line 9"}|3 {"message":"\"a\"\\\tb"}|4 {"message":"c` + "\ufffd" + `"}`},
	{"an overlong line", Lines, tooLong + "\nup", `2 {"message":"up"}|1 overlong`},

	{"a table", CSV, "a,b\n1,\"x,\"\"y\"\"\nz\"\n\n,\na,b\n2\n3,,4", `2 {"a":"1","b":"x,\"y\"\nz"}|7 {"a":"2"}|8 {"a":"3","3":"4"}`},
	{"a title", CSV, "sep=;\nDNS, by day;;\n\n# a; b ;c\r1,5;x;y\r2,5;x;y", `5 {"a":"1,5","b":"x","c":"y"}|6 {"a":"2,5","b":"x","c":"y"}`},
	{"one column", CSV, "url\nhttp://a.test/x,y\nb\n", `2 {"url":"http://a.test/x,y"}|3 {"url":"b"}`},
	{"an open quote", CSV, "a,b\n1,\"x\n2,\"y\"\n3,\"z\n4,w", `3 {"a":"2","b":"y"}|5 {"a":"4","b":"w"}|2 open-quote|4 open-quote`},
	{"an overlong row", CSV, "a,b\n1,x\n2," + tooLong + "\n3,y", `2 {"a":"1","b":"x"}|4 {"a":"3","b":"y"}|3 overlong`},
	{
		"Zeek's", CSV,
		"#separator \\x09\n#path\tdns\n#fields\tts\tquery\tanswers\tAA\n#types\ttime\tstring\tvector[string]\tbool\n" +
			"1.5\ta\\x09\\\\b\tx,y\\x2cz\tT\n-\t(empty)\t(empty)\t-\n#close\tnow\n#separator \\x09\n#fields\tuid\nC1\n",
		`5 {"_path":"dns","ts":1.5,"query":"a\t\\b","answers":["x","y,z"],"AA":true}|6 {"_path":"dns","query":"","answers":[]}|10 {"uid":"C1"}`,
	},
	{"IIS's", CSV, "#Software: IIS\n#Fields: c-ip cs-username cs-uri-stem\n192.0.2.1 - /a\\x41\n", `3 {"c-ip":"192.0.2.1","cs-uri-stem":"/a\\x41"}`},
}

func TestBodiesGiveTheirRecordsAndNameWhatIsSkipped(t *testing.T) {
	for _, c := range bodies {
		segments, err := cut(strings.NewReader(c.body), c.format, input.GiB)
		if got := strings.Join(outline(segments...), "|"); err != nil || got != c.want {
			t.Errorf("%s: %v\n got %.400s\nwant %s", c.name, err, got, c.want)
		}
	}
}

func TestAStoredSegmentReadsTheSame(t *testing.T) {
	stored, err := os.ReadFile("testdata/segment.golden")
	const want = `120 {"a":1}|121 {"a":2}|121 {"a":3}|200 {"message":"up"}|` +
		`122 broken|123 cut-short|124 too-deep|125 overlong|126 not-object|127 open-quote|128 after-list|201 broken`
	if got := strings.Join(outline(stored), "|"); err != nil || got != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestEachSegmentStandsByItself(t *testing.T) {
	const rows = 20_000
	pad := strings.Repeat("x", 1000)
	for format, parts := range map[Format][2]string{JSON: {"[\n", `{"n":"%d","pad":"%s"},`}, CSV: {"n,pad\n", "%d,%s"}} {
		body := []byte(parts[0])
		for n := range rows {
			body = fmt.Appendf(body, parts[1]+"\n", n+2, pad)
		}
		segments, err := cut(bytes.NewReader(body), format, input.GiB)
		if err != nil || len(segments) != 2 || len(segments[0]) > segmentSize+2*writeSize {
			t.Fatalf("%s: %d segments, %v", format, len(segments), err)
		}
		read := 0
		for _, segment := range slices.Backward(segments) {
			var r Reader
			r.Reset(segment, Source{})
			for record := r.Next(); record != nil; record = r.Next() {
				if read++; string(record.Get("n")) != fmt.Sprint(record.Line) {
					t.Fatalf("%s: line %d has %.20s", format, record.Line, record.Raw)
				}
			}
		}
		if read != rows {
			t.Errorf("%s: read %d", format, read)
		}
	}
}

func TestOpenQuotesDoNotMakeATableQuadratic(t *testing.T) {
	// Each row closes the quote of the one above, and opens another. Following each to its end would take minutes.
	const rows = 500_000
	segments, err := cut(strings.NewReader("a,b\n1,x\n"+strings.Repeat("x\",\"y\n", rows)), CSV, input.GiB)
	if skipped := bytes.Count(bytes.Join(segments, nil), []byte(openQuote)); err != nil || skipped != rows {
		t.Errorf("%d skipped, %v", skipped, err)
	}
}

func gzipped(text string) string {
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, text)
	w.Close()
	return packed.String()
}

func zstded(text string) string { return string(zstd.EncodeTo(nil, []byte(text))) }

func TestCompressionChangesNothing(t *testing.T) {
	for name, pack := range map[string]func(string) string{"gzip": gzipped, "zstd": zstded} {
		segments, err := cut(iotest.OneByteReader(strings.NewReader(pack("{}\n")+pack(`{"a":1}`))), JSON, input.KiB)
		if got := strings.Join(outline(segments...), "|"); err != nil || got != `1 {}|2 {"a":1}` {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestARefusalNamesItsCause(t *testing.T) {
	lines := strings.Repeat("{}\n", 300)
	for _, c := range []struct {
		format     Format
		body, want string
	}{
		{JSON, lines + lines, "limit of 1 KiB"},
		{JSON, zstded(lines + lines), "limit of 1 KiB"},
		{JSON, gzipped(lines)[:20], "gzip stream is broken"},
		{JSON, zstded(lines)[:15], "zstd stream is broken"},
		{JSON, "\x28\xb5\x2f\xfd\x00\x88\x01\x00\x00", "zstd window"},
		{JSON, "ElfFile\x00", "evtx_dump"},
		{Lines, "PK\x03\x04\x00\x00", "zip archive"},
		{CSV, "192.0.2.1,a\n192.0.2.2,b\n", "line 1 holds data"},
		{CSV, `{"a":1,"b":2}`, "format=json"},
		{CSV, strings.Repeat("n", 200) + strings.Repeat("\nx", 200), "send them in parts"},
	} {
		if _, err := cut(strings.NewReader(c.body), c.format, input.KiB); err == nil || !strings.Contains(fault.Message(err), c.want) {
			t.Errorf("%s: got %v", c.want, err)
		}
	}
}

func TestALostConnectionIsNotBlamedOnTheBody(t *testing.T) {
	lost := errors.New("connection lost")
	for _, body := range []string{"{}\n{}\n", gzipped("{}\n"), zstded("{}\n")} {
		for size := range len(body) + 1 {
			_, err := cut(io.MultiReader(strings.NewReader(body[:size]), iotest.ErrReader(lost)), JSON, input.KiB)
			if !errors.Is(err, lost) || fault.KindOf(err) != fault.KindInternal {
				t.Errorf("after %d bytes of %q: got %v", size, body, err)
			}
		}
	}
}

func TestAFileShowsItsFormat(t *testing.T) {
	for _, c := range []struct {
		name, content string
		want          Format
	}{
		{"conn.log.gz", gzipped("#separator \\x09\n"), CSV}, {"conn.log", `{"ts":1}`, JSON}, {"A.CSV", "a,b", CSV},
		{"auth.log", "[1] up\n", Lines}, {"x", "[\n {", JSON}, {"-", "", JSON},
	} {
		if got := FormatOfFile(c.name, strings.NewReader(c.content)); got != c.want {
			t.Errorf("%s: got %s", c.name, got)
		}
	}
}

func FuzzAnyBodyGivesObjectsInOrder(f *testing.F) {
	for _, c := range bodies {
		if len(c.body) < 1000 {
			f.Add([]byte(c.body))
		}
	}
	for _, event := range sameEvent {
		f.Add([]byte(event))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		for _, format := range []Format{JSON, CSV, Lines} {
			segments, err := cut(bytes.NewReader(body), format, input.MiB)
			if err != nil && fault.KindOf(err) == fault.KindInternal {
				t.Fatal(err)
			}
			var r Reader
			r.Reset(bytes.Join(segments, nil), Source{})
			for line, record := 1, r.Next(); record != nil; record = r.Next() {
				if v, err := jsonscan.Parse(record.Raw); err != nil || !v.IsObject() || record.Line < line {
					t.Fatalf("%s: line %d is %q: %v", format, record.Line, record.Raw, err)
				}
				line = record.Line
				record.Time()
				record.Source()
				for _, field := range record.Fields() {
					if len(field.Name) > maxName {
						t.Fatalf("%s: a name of %d bytes", format, len(field.Name))
					}
				}
			}
			for _, skip := range r.Skips {
				if format != JSON && skip.Reason != reasons[openQuote] && skip.Reason != reasons[overlong] {
					t.Fatalf("%s: the cutter wrote a record that is skipped: %v", format, skip)
				}
			}
		}
	})
}
