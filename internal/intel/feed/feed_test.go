package feed

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
)

func limits() stix.Limits {
	return stix.Limits{BodyBytes: 4096, Objects: 3, ObjectBytes: 1024, Depth: 8}
}

// withWords puts before STIX a format whose entries are the words between "words" and "end". It reads no further.
func withWords() table {
	read := func(text io.Reader) []string {
		start, _ := io.ReadAll(io.LimitReader(text, 64))
		list, _, _ := strings.Cut(string(start), "end")
		return strings.Fields(list)[1:]
	}
	return append(table{{
		name:       "words",
		forms:      []stix.Form{"words"},
		recognises: func(head []byte) bool { return bytes.HasPrefix(head, []byte("words")) },
		survey: func(text io.Reader, _ Options, _ stix.Limits) (stix.Layout, error) {
			return stix.Layout{Form: "words", Count: len(read(text))}, nil
		},
		entries: func(text io.Reader, _ stix.Layout, _ Options, _ stix.Limits, from int) iter.Seq2[stix.Entry, error] {
			return func(yield func(stix.Entry, error) bool) {
				for i, word := range read(text)[from:] {
					if !yield(stix.Entry{Index: from + i, ID: word}, nil) {
						return
					}
				}
			}
		},
	}}, formats()...)
}

func zipped(t *testing.T, text string) string {
	t.Helper()
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := io.WriteString(w, text)
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestABodyIsReadWholeAndResumedByItsFormat(t *testing.T) {
	const objects = `[{"type":"x","id":"a"},{"type":"x","id":"b"},{"type":"x","id":"c"}]`
	for name, c := range map[string]struct {
		body string
		form stix.Form
	}{
		"STIX":             {objects, stix.FormArray},
		"STIX in gzip":     {zipped(t, `{"objects":`+objects+`}`), stix.FormBundle},
		"another":          {"words a b c end" + strings.Repeat(" ", 4000), "words"},
		"another in gzip":  {zipped(t, "words a b c"), "words"},
		"another with BOM": {"\ufeffwords a b c", "words"},
	} {
		t.Run(name, func(t *testing.T) {
			sent := strings.NewReader(c.body)
			layout, err := withWords().survey(iotest.OneByteReader(sent), Options{}, limits())
			if err != nil || layout != (stix.Layout{Form: c.form, Count: 3}) || sent.Len() > 0 {
				t.Fatalf("got %+v and %v, with %d bytes unread", layout, err, sent.Len())
			}
			var ids []string
			for entry, err := range withWords().entries(strings.NewReader(c.body), layout, Options{}, limits(), 1) {
				if err != nil {
					t.Fatal(err)
				}
				ids = append(ids, entry.ID)
			}
			if !slices.Equal(ids, []string{"b", "c"}) {
				t.Errorf("resumed with %q", ids)
			}
		})
	}
}

func TestRefusalsHoldForEveryFormat(t *testing.T) {
	cut := func(body string) string { return body[:len(body)-4] }
	for _, c := range []struct {
		body, says string
		kind       fault.Kind
	}{
		{"words a b c d", "--max-ingest-objects", fault.KindTooLarge},
		{"words end" + strings.Repeat(" ", 5000), "--max-ingest-size", fault.KindTooLarge},
		{cut(zipped(t, "words a b c")), "gzip stream is broken", fault.KindInvalid},
		{cut(zipped(t, "[{}, {}]")), "gzip stream is broken or cut short at", fault.KindInvalid},
		{"of no format", "not valid JSON", fault.KindInvalid},
		{"", "not valid JSON", fault.KindInvalid},
	} {
		_, err := withWords().survey(strings.NewReader(c.body), Options{}, limits())
		if fault.KindOf(err) != c.kind || !strings.Contains(fault.Message(err), c.says) {
			t.Errorf("%.20q: got %v, want %q", c.body, err, c.says)
		}
	}
}

func TestEachFormHasOneFormat(t *testing.T) {
	seen := map[stix.Form]bool{}
	for _, f := range formats() {
		for _, form := range f.forms {
			if seen[form] {
				t.Errorf("two formats have the form %q", form)
			}
			seen[form] = true
		}
	}
	var last error
	for _, err := range Entries(strings.NewReader("[]"), stix.Layout{Form: "unheard-of"}, Options{}, limits(), 0) {
		last = err
	}
	if last == nil || !strings.Contains(last.Error(), "unheard-of") {
		t.Errorf("an unknown form gave %v", last)
	}
}
