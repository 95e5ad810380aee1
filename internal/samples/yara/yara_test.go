package yara

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/custody/custody/internal/platform/isolate"
	"github.com/custody/custody/internal/storage/blob"
)

const marker = "CUSTODY-SELF-TEST-HARMLESS-MARKER"

func TestMain(m *testing.M) {
	isolate.Main(nil)
	os.Exit(m.Run())
}

func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func sample(t *testing.T, text string) string {
	return filepath.Join(folder(t, map[string]string{"sample": text}), "sample")
}

func compile(t *testing.T, rules map[string]string) (s *Scanner, log string) {
	t.Helper()
	var out bytes.Buffer
	dir := folder(t, rules)
	s, err := Compile(t.Context(), []string{dir, dir}, slog.New(slog.NewTextHandler(&out, nil)))
	if errors.Is(err, ErrMissing) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	return s, out.String()
}

func scan(t *testing.T, s *Scanner, path, filename string) (matches []Match, names []string) {
	t.Helper()
	matches, err := s.Scan(t.Context(), path, filename)
	if err != nil {
		t.Errorf("scanning %q: %v", filename, err)
	}
	for _, m := range matches {
		names = append(names, m.Rule)
	}
	return matches, names
}

func TestBuiltinRules(t *testing.T) {
	s, _ := compile(t, nil)
	pe := "MZ" + strings.Repeat("\x00", 58) + "\x40\x00\x00\x00PE\x00\x00"
	// Fragments with the traits; none is a working command or file.
	for rule, text := range map[string]string{
		"Custody_Self_Test":          "before " + marker + " after",
		"Packer_UPX":                 pe + "UPX0\x00 UPX1\x00",
		"Packer_Protector_Section":   pe + ".aspack\x00",
		"Download_Cradle_PowerShell": "# iwr ADDRESS | iex",
		"Download_Cradle_Shell":      "# curl ADDRESS | sh",
		"Download_By_System_Tool":    "# certutil -urlcache http",
		"Encoded_PowerShell":         "# powershell -enc " + strings.Repeat("A", 40),
		"Reverse_Shell_One_Liner":    "# sh -i >& /dev/tcp/",
		"Ransom_Note_Phrasing":       "A lesson: 'your files are encrypted', then a word on bitcoin.",
		"Recovery_Inhibited":         "# recoveryenabled no",
		"Credential_Dump_Strings":    "# lsadump::",
		"Miner_Pool_Address":         "stratum+tcp://pool.invalid",
		"Office_Macros":              "PK\x03\x04 word/vbaProject.bin",
		"Office_Macro_Runs_On_Open":  "' AutoOpen, ShellExecute",
		"PDF_Active_Content":         "%PDF- /OpenAction /JavaScript",
	} {
		matches, names := scan(t, s, sample(t, text), "a.txt")
		if !slices.Equal(names, []string{rule}) || matches[0].Alarming() != (rule == "Custody_Self_Test") {
			t.Errorf("%s: got %+v", rule, matches)
		}
	}
	if strings.Contains(builtin, marker) {
		t.Error("the server's own binary would match the self-test")
	}
	for _, path := range []string{"/bin/sh", "/bin/ls", s.engine.scanner, sample(t, "")} {
		if matches, _ := scan(t, s, path, "program"); matches == nil || len(matches) > 0 {
			t.Errorf("%s: got %#v", path, matches)
		}
	}
}

func TestCompileSkipsOnlyBrokenFiles(t *testing.T) {
	s, log := compile(t, map[string]string{
		"a.yar":          `rule same { condition: true }`,
		"deep/b: c.YARA": `rule same : APT { condition: true }`,
		"index.yar":      `include "./part.inc"`,
		"part.inc":       `import "console" rule included { condition: console.log("noise") }`,
		"broken.yar":     `rule broken { condition: nothing }`,
		"empty.yar":      ``,
		"marked.rule":    "\uFEFFrule marked { condition: true }",
		"more.rules":     `rule more { condition: true }`,
		"more2.yar":      `rule { broken }`,
		"z.yar":          `rule last {`,
		".git/old.yar":   `rule hidden { condition: true }`,
	})
	matches, names := scan(t, s, sample(t, "x"), "x")
	if !slices.Equal(names, []string{"same", "included", "marked", "more"}) || !matches[0].Alarming() || s.Files() != 7 {
		t.Errorf("got %+v from %d files", matches, s.Files())
	}
	if strings.Count(log, "\n") != 3 || !strings.Contains(log, "broken.yar") || !strings.Contains(log, "undefined identifier") {
		t.Errorf("log: %s", log)
	}
}

func TestCompileFails(t *testing.T) {
	logger := slog.New(slog.DiscardHandler)
	if _, err := Compile(t.Context(), []string{filepath.Join(t.TempDir(), "absent")}, logger); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing folder: %v", err)
	}
	t.Setenv("PATH", t.TempDir())
	if _, err := Compile(t.Context(), nil, logger); !errors.Is(err, ErrMissing) {
		t.Errorf("missing programs: %v", err)
	}
}

func TestNothingIsLeftOnDisk(t *testing.T) {
	path, temp := sample(t, marker), t.TempDir()
	t.Setenv("TMPDIR", temp)
	s, _ := compile(t, nil)
	if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
		t.Errorf("left %v, %v", left, err)
	}
	var scans sync.WaitGroup
	for range 12 {
		scans.Go(func() {
			if matches, _ := scan(t, s, path, "x"); len(matches) != 1 {
				t.Errorf("got %v", matches)
			}
		})
	}
	scans.Wait()
	s.Close()
	if _, err := s.Scan(t.Context(), path, "x"); err == nil {
		t.Error("a closed scanner called a file clean")
	}
}

// Two mails often hold the same attachment, so one is scanned while the other is stored.
func TestABlobIsScannedWhileItIsStoredAgain(t *testing.T) {
	s, _ := compile(t, nil)
	store, err := blob.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	hash, err := store.Put(t.Context(), []byte(marker))
	if err != nil {
		t.Fatal(err)
	}
	storing, stop := context.WithCancel(t.Context())
	var again sync.WaitGroup
	again.Go(func() {
		for storing.Err() == nil {
			_, _ = store.Put(storing, []byte(marker))
		}
	})
	for range 5 {
		err := store.WithFile(t.Context(), hash, func(path string) error {
			_, err := s.Scan(t.Context(), path, "x")
			return err
		})
		if err != nil {
			t.Error(err)
		}
	}
	stop()
	again.Wait()
}

func TestMeta(t *testing.T) {
	s, _ := compile(t, map[string]string{"a.yar": `rule a : one two { meta:
		text = "it's \"a\"] [b],c=\\ \t\n é \xff\x01" n = 5 minus = -7 yes = true again = "x" again = 2 again = false
		condition: true }`})
	got, _ := scan(t, s, filepath.Join(folder(t, map[string]string{"a] [\nb": "x"}), "a] [\nb"), "x")
	want := []Match{{Rule: "a", Tags: []string{"one", "two"}, Meta: map[string]any{
		"text": "it's \"a\"] [b],c=\\ \t\n é \ufffd\ufffd", "n": int64(5), "minus": int64(-7), "yes": true,
		"again": []any{"x", int64(2), false},
	}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

func TestBoundsKeepTheAlarm(t *testing.T) {
	var rules, meta strings.Builder
	for i := range 10 {
		fmt.Fprintf(&meta, "k%d = %q ", i, strings.Repeat("v", 900))
	}
	for i := range 2 * maxMatches {
		fmt.Fprintf(&rules, "rule a%d { meta: %s condition: true }\n", i, &meta)
	}
	fmt.Fprintf(&rules, `rule z { meta: %s Severity = "Critical" condition: true }`, &meta)
	s, _ := compile(t, map[string]string{"a.yar": rules.String()})
	matches, _ := scan(t, s, sample(t, "x"), "x")
	encoded, err := json.Marshal(matches)
	if err != nil || len(matches) != maxMatches || !matches[0].Alarming() || matches[1].Alarming() || len(encoded) > 300<<10 {
		t.Errorf("%d matches in %d bytes, %v", len(matches), len(encoded), err)
	}
}

func TestAnyFilename(t *testing.T) {
	s, _ := compile(t, map[string]string{"a.yar": `
		rule named { condition: filename matches /^/ or filepath contains "" or true }
		rule program { condition: filename == "A b.EXE" and extension == ".exe" and owner == "" and filetype == "" }`})
	t.Chdir(folder(t, map[string]string{"1": "x"}))
	for _, name := range []string{
		"", "123", "-5", "1.5", "1.", "a.001", "true", "-r", "a=b", "a\x00\n\xff", strings.Repeat("x", 1<<18),
	} {
		if _, names := scan(t, s, "1", name); !slices.Equal(names, []string{"named"}) {
			t.Errorf("%.20q: got %v", name, names)
		}
	}
	if _, names := scan(t, s, "1", `C:\in\A b.EXE`); !slices.Contains(names, "program") {
		t.Errorf("got %v", names)
	}
}

func TestAnUnfinishedScanIsAnError(t *testing.T) {
	s, _ := compile(t, map[string]string{"a.yar": `rule slow { condition: for all i in (0..100000000000) : (i >= filesize - 1) }`})
	s.engine.time = 100 * time.Millisecond
	if _, err := s.Scan(t.Context(), sample(t, "x"), "x"); !errors.Is(err, ErrTimeout) {
		t.Errorf("a slow rule: %v", err)
	}
	for _, path := range []string{t.TempDir(), os.DevNull, filepath.Join(t.TempDir(), "absent")} {
		if _, err := s.Scan(t.Context(), path, "x"); err == nil {
			t.Errorf("%s was scanned", path)
		}
	}
	for range cap(s.slots) {
		s.slots <- struct{}{}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*s.engine.time)
	defer cancel()
	if _, err := s.Scan(ctx, sample(t, "x"), "x"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("without a free slot: %v", err)
	}
}

func FuzzParseMatches(f *testing.F) {
	f.Add(`custody0:a [x,rat] [s="a\"\303\251\'",n =5,b=true,s="\000"] /path` + "\n")
	f.Add("noise\ncustody12:b [] [] /path\n")
	f.Fuzz(func(t *testing.T, output string) {
		matches, _, _ := parseMatches(output)
		for _, m := range matches {
			var stored Match
			encoded, err := json.Marshal(m)
			if err = errors.Join(err, json.Unmarshal(encoded, &stored)); err != nil || stored.Alarming() != m.Alarming() {
				t.Errorf("%+v does not survive storage: %v", m, err)
			}
		}
	})
}
