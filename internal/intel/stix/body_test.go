package stix_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
)

const tool = `{"type":"tool","id":"a"}`

func tight() stix.Limits {
	return stix.Limits{BodyBytes: input.KiB, Objects: 3, ObjectBytes: 100, Depth: 5}
}

func roomy() stix.Limits {
	return stix.Limits{BodyBytes: 256 * input.MiB, Objects: 1e6, ObjectBytes: 16 * input.MiB, Depth: 64}
}

func gzipped(text string) string {
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return packed.String()
}

// read surveys a body and returns its entries.
func read(t testing.TB, body string, l stix.Limits) (stix.Form, []stix.Entry) {
	t.Helper()
	layout, err := stix.Survey(stix.Unpack(strings.NewReader(body), l), l)
	if err != nil {
		t.Fatalf("%.80q: %v", body, err)
	}
	var entries []stix.Entry
	for entry, err := range stix.Entries(stix.Unpack(strings.NewReader(body), l), layout.Form, l, 0) {
		if err != nil || entry.Index != len(entries) || (entry.Object == nil) == (entry.Rejection == nil) {
			t.Fatalf("%.80q: got %+v, %v", body, entry, err)
		}
		entries = append(entries, entry)
	}
	if len(entries) != layout.Count {
		t.Fatalf("%.80q: %d entries, but a count of %d", body, len(entries), layout.Count)
	}
	return layout.Form, entries
}

func TestFormsAndRejections(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(tool)
	for body, want := range map[string]string{
		tool:                       "object a",
		"\ufeff\r\n" + tool + "\n": "object a",
		gzipped(utf16):             "object a",
		`[]`:                       "array",
		`{"type":"bundle"}`:        "bundle",
		`{"more":false}`:           "bundle",

		`{"objects":[` + tool + `],"\u0074ype":"bundl\u0065"}`:    "bundle a",
		`{"more":true,"objects":[` + tool + `]}`:                  "bundle a",
		`{"objects":{"0":{}},"type":"observed-data","id":"a"}`:    "object a",
		`{"objects":[1,2,3,4],"type":"x-list","\u0069d":"a"}`:     "object a",
		`[null,` + tool + `,[` + tool + `]]`:                      "array !not_an_object a !not_an_object",
		`[{"Type":"t","id":"a"},{"type":"t","id":""},{"type":1}]`: "array a!missing_type !missing_id !missing_type",
		`{"id":"a"}`: "object a!missing_type",
		`[{"type":"t","id":"a","x":[{"k":1,"\u006b":1}]},` + tool + `]`:    "array a!duplicate_key a",
		`[{"id":"b","x":"` + strings.Repeat("x", 100) + `"},` + tool + `]`: "array b!too_large a",
		`{"type":"t",` + strings.Repeat(" ", 200) + `"id":"a"}`:            "object a",
		`{"type":"t","id":"a","\ud800":1,"\ud801":1,"\\ud800":1}`:          "object a",
	} {
		form, entries := read(t, body, tight())
		got := string(form)
		for _, entry := range entries {
			got += " " + entry.ID
			if entry.Rejection != nil {
				got += "!" + entry.Rejection.Code
			}
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", body, got, want)
		}
	}
}

func TestSurveyRefuses(t *testing.T) {
	packed := gzipped(tool)
	for kind, cases := range map[fault.Kind]map[string]string{
		fault.KindInvalid: {
			``:                     "ends too early at line 1, column 1 (byte 0)",
			"[\n  {\"a\": oops}]":  "expected a value at line 2, column 9 (byte 10)",
			tool[:10]:              "ends too early",
			tool + tool:            "more text follows the value at line 1, column 25",
			`[[[[[[]]]]]]`:         "limit of 5 at line 1, column 6",
			` {}`:                  "line 1, column 2 (byte 1) is not a STIX bundle",
			`"bundle"`:             "is not a STIX bundle",
			`{"objects":{}}`:       "must be a list, at line 1, column 12",
			packed[:2]:             "gzip",
			packed[:len(packed)-3]: "gzip",
			packed + "junk":        "gzip",

			`{"objects":null,"type":"bundle"}`:            "must be a list",
			`{"type":"bundle","objects":[],"objects":[]}`: "repeats objects",
			`{"type":"tool","type":"bundle"}`:             "repeats type",
		},
		fault.KindTooLarge: {
			`[1,2,3,4]`:             "limit of 3 objects",
			`{"objects":[1,2,3,4]}`: "limit of 3 objects",

			`[]` + strings.Repeat(" ", 1023):          "limit of 1 KiB",
			gzipped(`[]` + strings.Repeat(" ", 1023)): "limit of 1 KiB",
		},
	} {
		for body, want := range cases {
			_, err := stix.Survey(stix.Unpack(strings.NewReader(body), tight()), tight())
			if fault.KindOf(err) != kind || !strings.Contains(fault.Message(err), want) {
				t.Errorf("%.60q: got %v, want %q", body, err, want)
			}
		}
	}
}

func TestBodyAtEveryLimitPasses(t *testing.T) {
	if _, entries := read(t, fmt.Sprintf("%-1024s", `[1,2,[[[[]]]]]`), tight()); len(entries) != 3 {
		t.Errorf("got %d entries", len(entries))
	}
}

func TestReaderErrorsAreNotBlamedOnTheBody(t *testing.T) {
	lost := fmt.Errorf("connection lost: %w", io.EOF)
	for _, body := range []string{tool, gzipped(tool)} {
		for cut := range len(body) + 1 {
			broken := io.MultiReader(strings.NewReader(body[:cut]), iotest.ErrReader(lost))
			_, err := stix.Survey(stix.Unpack(broken, tight()), tight())
			if !errors.Is(err, lost) || fault.KindOf(err) != fault.KindInternal {
				t.Errorf("after %d bytes of %q: got %v", cut, body, err)
			}
		}
	}
}

func TestEntriesResumeAndStop(t *testing.T) {
	var got []int
	for entry, err := range stix.Entries(stix.Unpack(strings.NewReader(`[0,1,2,3,4]`), roomy()), stix.FormArray, roomy(), 2) {
		got = append(got, entry.Index)
		if err != nil || len(got) == 2 {
			break
		}
	}
	if !slices.Equal(got, []int{2, 3}) {
		t.Errorf("got %v", got)
	}
}

func TestWindows1252IsRecoded(t *testing.T) {
	_, entries := read(t, "[{\"type\":\"t\",\"id\":\"a\",\"name\":\"\x93caf\xe9\x94 é\x81\"},"+tool+"]", tight())
	if name := entries[0].Object.Text("name"); name != "“café” é\u0081" || !entries[0].Recoded || entries[1].Recoded {
		t.Errorf("got %q in %+v", name, entries)
	}
}

// endless repeats one byte.
type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestMemoryIsFlat(t *testing.T) {
	l := roomy()
	l.ObjectBytes = 64 * input.KiB
	for _, c := range []struct {
		before string
		filler endless
		after  string
	}{
		{`[{"id":"a","x":"`, 'x', `"}]`},
		{`[{"id":"a","x":`, '1', `}]`},
		{`[{"id":"a",`, ' ', `"type":"t"}]`},
		{`{"`, 'k', `":1,"objects":[1]}`},
		{`{"type":"`, 't', `"}`},
		{`[1]`, '\n', ``},
	} {
		body := func() io.Reader {
			return io.MultiReader(strings.NewReader(c.before), io.LimitReader(c.filler, 32<<20), strings.NewReader(c.after))
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		layout, err := stix.Survey(stix.Unpack(body(), l), l)
		for _, entryErr := range stix.Entries(stix.Unpack(body(), l), layout.Form, l, 0) {
			err = errors.Join(err, entryErr)
		}
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; used > 1<<20 || err != nil || layout.Count != 1 {
			t.Errorf("%s…%s: allocated %d bytes for %+v, %v", c.before, c.after, used, layout, err)
		}
	}
}

func FuzzSurveyVouchesForEntries(f *testing.F) {
	for _, body := range []string{tool, gzipped(tool), `{"objects":[1,{}],"type":"bundle"}`, "\xff\xfe[\x00]\x00", `{"next":1}`} {
		f.Add([]byte(body))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		if _, err := stix.Survey(stix.Unpack(bytes.NewReader(body), tight()), tight()); err == nil {
			read(t, string(body), tight())
		} else if fault.KindOf(err) == fault.KindInternal {
			t.Fatalf("not a refusal: %v", err)
		}
	})
}
