package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/go-json-experiment/json"
)

func requestWithin(limits Limits) Request {
	return Request{Limits: limits, Budget: limits.Budget(), Depth: 1}
}

var roomyLimits = Limits{FileBytes: 1 << 20, Bytes: 1 << 20, Members: 10, Depth: 1}

func TestAnEndlessChildEndsAtALimit(t *testing.T) {
	for flag, limits := range map[string]Limits{
		"--max-sample-size":     {FileBytes: 10, Bytes: 1000, Members: 1, Depth: 1},
		"--max-archive-size":    {FileBytes: 1000, Bytes: 10, Members: 1, Depth: 1},
		"--max-archive-members": {FileBytes: 1000, Bytes: 1000, Members: 0, Depth: 1},
		"--max-archive-depth":   {FileBytes: 1000, Bytes: 1000, Members: 1, Depth: 0},
	} {
		var out bytes.Buffer
		f := newFile(nil, requestWithin(limits), &out)
		f.hold("noise", rand.NewChaCha8([32]byte{}))
		result := f.result()
		kept := slices.ContainsFunc(result.Children, func(c Child) bool { return c.LeftOut == "" })
		if kept || out.Len() > 11 || len(result.Causes) != 1 || !strings.Contains(string(result.Causes[0]), flag) {
			t.Errorf("%s: wrote %d bytes, and gave %+v", flag, out.Len(), result)
		}
	}
}

func TestAFailedChildLeavesTheOthersWhole(t *testing.T) {
	var out bytes.Buffer
	f := newFile(nil, requestWithin(roomyLimits), &out)
	f.hold("broken", io.MultiReader(strings.NewReader("half"), iotest.ErrReader(errors.New(`unexpected "private words"`))))
	f.hold("nothing", strings.NewReader(""))
	f.hold("good", strings.NewReader("whole"))
	result := f.result()

	want := []Child{{Name: "broken", LeftOut: Damaged}, {Name: "nothing", LeftOut: empty}, {Name: "good", Offset: 4, Size: 5}}
	if !slices.Equal(result.Children, want) || out.String() != "halfwhole" {
		t.Errorf("wrote %q for %+v", &out, result.Children)
	}
	if !slices.Equal(result.Causes, []Cause{Damaged}) {
		t.Errorf("a cause must not quote the file, but they are %q", result.Causes)
	}
	if result.Budget.Members != 7 || result.Budget.Bytes != 1<<20-9 {
		t.Errorf("the budget is %+v", result.Budget)
	}
}

func TestWhatAReaderGathersIsBoundedAndValid(t *testing.T) {
	long := "\x00\xff" + strings.Repeat("é", 50_000)
	f := newFile(nil, requestWithin(roomyLimits), io.Discard)
	f.Mail = &Mail{Subject: long, Text: strings.Repeat(long, 20)}
	for i := range 300 {
		text := fmt.Sprint(i, long)
		f.fact(fmt.Sprint(i), text)
		f.find(Script, "%s", text)
		f.warn("%s", text)
		f.Links, f.Macros, f.Mail.To = append(f.Links, text), append(f.Macros, Macro{text, text}), append(f.Mail.To, text)
	}
	f.find(AutoExec, "the last finding")
	result := f.result()

	encoded, err := json.Marshal(result)
	if err != nil || len(encoded) > 20<<20 || bytes.Contains(encoded, []byte(`\u0000`)) {
		t.Errorf("it takes %d bytes: %v", len(encoded), err)
	}
	if !slices.Equal(result.Causes, []Cause{linksTooLong, macrosTooLarge}) {
		t.Errorf("the causes are %q", result.Causes)
	}
	if !slices.ContainsFunc(result.Content.Findings, func(f Finding) bool { return f.Code == AutoExec }) {
		t.Error("many findings of one code hid another")
	}
}

func TestAFormatWithoutAReaderNeverLooksExamined(t *testing.T) {
	padding := strings.Repeat("\x00", 600)
	for name, data := range map[string]string{
		"RTF":     `{\rtf1 See https://files.example/a}`,
		"OneNote": "\xe4\x52\x5c\x7b\x8c\xd8\xa7\x4d" + padding,
		"CAB":     "MSCF" + padding,
		"TNEF":    "\x78\x9f\x3e\x22" + padding,
		"VHD":     padding + "conectix" + padding[:504],
	} {
		if got := Read([]byte(data)); len(got.Causes) != 1 || !strings.Contains(string(got.Causes[0]), "no reader for "+name) {
			t.Errorf("%s: the causes are %q", name, got.Causes)
		}
	}
	for _, data := range []string{"", "A note.", padding, "\x7fELF" + padding} {
		if got := Read([]byte(data)); got.Format != "" || len(got.Causes) > 0 {
			t.Errorf("%.10q is %q, with the causes %q", data, got.Format, got.Causes)
		}
	}
}
