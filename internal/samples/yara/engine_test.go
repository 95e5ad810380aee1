package yara

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/custody/custody/internal/platform/input"
)

const endless = `rule slow { condition: for all i in (0..100000000000) : (i >= 0) }`

func newEngine(t *testing.T, limit time.Duration) *Engine {
	t.Helper()
	e, err := NewEngine(limit, 128*input.MiB)
	if err != nil {
		t.Skip(err)
	}
	return e
}

func TestCheck(t *testing.T) {
	e := newEngine(t, time.Minute)
	other := filepath.Join(folder(t, map[string]string{"other.yar": "rule other { condition: true }"}), "other.yar")
	for text, want := range map[string]string{
		"\uFEFFrule a { condition: true }\r\n":                          "",
		"// include \"x\"\nrule a { strings: $a = /\"/ condition: $a }": "",
		"rule a {\ncondition: nothing }":                                `line 2: rule "a": undefined identifier "nothing"`,
		"rule a {\ncondition:\n\n":                                      "line 2: ",
		"rule a {\nstrings: $a = “x” condition: $a }":                   "curly quote",
		"\n/* */ include \"" + other + "\"":                             "line 2: an include reaches only",
		"// nothing yet":                                                "holds no rule",
	} {
		got, err := e.Check(t.Context(), text)
		if err != nil || (want == "") != (len(got) == 0) || want != "" && !strings.Contains(got[0].Error(), want) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestModulesWorkConfined(t *testing.T) {
	e := newEngine(t, time.Minute)
	for module, condition := range map[string]string{
		"hash": `hash.md5(0, 1) == "9dd4e461268c8034f5c8564e155c67a6"`, "magic": `magic.mime_type() == "text/plain"`,
		"math": `math.entropy(0, filesize) > 0`, "time": `time.now() > 0`, "pe": `not pe.is_pe`,
	} {
		s, err := e.Compile(t.Context(), `import "`+module+`" rule a { condition: `+condition+` }`)
		if err != nil && strings.Contains(err.Error(), "unknown module") {
			continue // not every build has each
		} else if err != nil {
			t.Fatal(err)
		}
		if _, names := scan(t, s, sample(t, "x is plain text\n"), "x"); len(names) != 1 {
			t.Errorf("%s did not match", condition)
		}
	}
}

func TestScanAll(t *testing.T) {
	e, dir := newEngine(t, time.Minute), folder(t, map[string]string{"1": "one", "2 b": "two", "3": "one two"})
	files := []File{{dir + "/1", "a.txt"}, {dir + "/2 b", "b.exe"}, {dir + "/3", "c.exe"}}
	const words = `rule two { meta: filename = "x" strings: $filename = "two" condition: $filename }
		rule one { strings: $a = "one" condition: $a }`
	for text, want := range map[string]map[string][]string{
		words: {dir + "/1": {"one"}, dir + "/2 b": {"two"}, dir + "/3": {"one", "two"}},
		`rule named { condition: extension == ".exe" and filesize > 3 }`: {dir + "/3": {"named"}},
	} {
		s, err := e.Compile(t.Context(), text)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := s.ScanAll(t.Context(), files); err != nil || !reflect.DeepEqual(got, want) || s.readsNames == (text == words) {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
		if _, err := s.ScanAll(t.Context(), append(files, File{Path: dir + "/absent"})); err == nil {
			t.Error("a missing file was scanned")
		}
	}
}

func TestExpand(t *testing.T) {
	files := map[string]string{
		"set/main.yar":  "\uFEFF// one\r\ninclude \"..\\lib/a.inc\"\r\ninclude \"../lib/b.inc\"\r\nmain",
		"lib/a.inc":     "a\ninclude \"b.inc\" include \"../set/main.yar\"\nend // of a",
		"lib/b.inc":     "\xff\xfeb\x00",
		"set/leaks.yar": "\n\ninclude \"/elsewhere.yar\"",
	}
	read := func(name string) ([]byte, error) {
		if text, found := files[name]; found {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	}
	source, err := Expand("set/main.yar", read, 1000)
	if err != nil || source.Text != "// one\na\nb\n \nend // of a\n\n\nmain" || len(source.Included) != 2 {
		t.Fatalf("got %q, %v", source.Text, err)
	}
	for line, want := range map[int]string{
		1: "line 1: x", 3: "line 2: in lib/b.inc, line 1: x", 5: "line 2: in lib/a.inc, line 3: x", 8: "line 4: x",
	} {
		if got := source.Locate(Diagnostic{line, "x"}).Error(); got != want {
			t.Errorf("line %d: got %s", line, got)
		}
	}
	if _, err := Expand("set/leaks.yar", read, 1000); err == nil || !strings.HasPrefix(err.Error(), "line 3: cannot include") {
		t.Errorf("a missing file: %v", err)
	}
	if _, err := Expand("set/main.yar", read, 80); !errors.Is(err, ErrTooLarge) {
		t.Errorf("past the limit: %v", err)
	}
}

func FuzzExpand(f *testing.F) {
	f.Add("include \"a\" /* x */ rule a { strings: $a = /\\// condition: filename == \"\\\"\" }")
	f.Fuzz(func(t *testing.T, text string) {
		source, err := Expand("main", func(string) ([]byte, error) { return []byte(text), nil }, 1<<16)
		if err == nil && source.Locate(Diagnostic{Line: 1}).Line < 1 {
			t.Errorf("the first line of %q has no place", source.Text)
		}
	})
}

type library map[string][]Rule

func (l library) RulesChangedAt(_ context.Context, tenant string) (int64, error) {
	return int64(len(l[tenant])), nil
}

func (l library) ActiveYARARules(_ context.Context, tenant string) ([]Rule, error) {
	return l[tenant], nil
}

func TestActiveRulesFollowTheLibraryAndFailAlone(t *testing.T) {
	good, never := Rule{ID: "good", Body: "rule good { condition: true }"}, Rule{Body: "rule never { condition: false }"}
	rules := library{"acme": {never, good}}
	active, err := NewActive(newEngine(t, 2*time.Second), rules)
	if err != nil {
		t.Fatal(err)
	}
	path := sample(t, "x")
	if out, err := active.Scan(t.Context(), "globex", path, "x"); err != nil || len(out.Matches) > 0 {
		t.Errorf("another tenant: %+v, %v", out, err)
	}
	for failures := range 2 {
		out, err := active.Scan(t.Context(), "acme", path, "x")
		if err != nil || len(out.Matches) != 1 || !slices.Equal(out.Matched, []Rule{good}) || len(out.Failures) != failures {
			t.Fatalf("got %+v, %v", out, err)
		}
		if failures == 1 && !strings.Contains(out.Failures[0], `"Slow" gave no verdict: it met the time limit`) {
			t.Error(out.Failures)
		}
		rules["acme"] = append(rules["acme"], Rule{Name: "Slow", Body: endless})
	}
}
