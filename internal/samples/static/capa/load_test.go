package capa

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/custody/custody/internal/testkit/corpus"
)

func mustLoad(t testing.TB, dir string) *Rules {
	t.Helper()
	rules, errs := Load(dir)
	if len(errs) > 0 {
		t.Fatal(errs)
	}
	return rules
}

func TestLoadNamesAndSkipsBadFiles(t *testing.T) {
	good := ruleText("name: good", "api: Sleep")
	tree := fstest.MapFS{
		"a/good.yaml":    {Data: []byte(good)},
		"replace.yml":    {Data: []byte(ruleText("name: accept connections", "api: Sleep"))},
		".github/ci.yml": {Data: []byte("on: push")},
		"README.md":      {Data: []byte("# Rules")},
	}
	bad := map[string]struct{ text, cause string }{
		"twice.yml":    {good, `another rule is named "good"`},
		"empty.yml":    {"", "holds no rule"},
		"yaml.yml":     {"rule: [", "yaml: line 1"},
		"nameless.yml": {ruleText("", "api: Sleep"), "name is missing"},
		"scope.yml":    {ruleText("name: r, scope: page", "api: Sleep"), `scope "page"`},
		"feature.yml": {
			ruleText("name: half", "api: Sleep") + ruleText("name: r", "apy: Sleep"), `line 3: unknown feature "apy"`,
		},
		"statement.yml": {ruleText("name: r", "xor: [api: Sleep]"), `unknown statement "xor"`},
		"hollow.yml":    {ruleText("name: r", "and: []"), "and is empty"},
		"count.yml":     {ruleText("name: r", "count(api(Sleep)): lots"), `count "lots"`},
		"regex.yml":     {ruleText("name: r", "string: /(/"), "missing closing )"},
		"alias.yml":     {ruleText("name: r", "&a {or: [*a]}"), "expected one statement"},
	}
	for name, c := range bad {
		tree[name] = &fstest.MapFile{Data: []byte(c.text)}
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}

	rules, errs := Load(dir)
	if len(errs) != len(bad) {
		t.Errorf("got %d errors, want %d: %v", len(errs), len(bad), errs)
	}
	for name, c := range bad {
		if !slices.ContainsFunc(errs, func(err error) bool {
			return strings.Contains(err.Error(), filepath.Join(dir, name)) && strings.Contains(err.Error(), c.cause)
		}) {
			t.Errorf("no error names %s and %q: %v", name, c.cause, errs)
		}
	}
	if got := names(rules.Match(program())); !slices.Equal(got, []string{"accept connections", "good"}) {
		t.Errorf("got %v", got)
	}
}

func TestLoadKeepsTheStarterSetIfTheFolderIsMissing(t *testing.T) {
	rules, errs := Load(filepath.Join(t.TempDir(), "missing"))
	if len(errs) != 1 || rules.Len() != mustLoad(t, "").Len() {
		t.Errorf("got %d rules and %v", rules.Len(), errs)
	}
}

func TestUnmarshalRefusesOtherBytes(t *testing.T) {
	if err := new(Rules).UnmarshalBinary([]byte("rule:")); err == nil {
		t.Error("no error")
	}
}

func publicRules(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	if out, err := exec.CommandContext(t.Context(), "tar", "-xzf", corpus.Path(t, "capa-rules", "rules.tar.gz"), "-C",
		dir).CombinedOutput(); err != nil {
		t.Fatalf("tar: %v: %s", err, out)
	}
	return dir
}

func TestEveryPublicRuleLoads(t *testing.T) {
	dir, files := publicRules(t), 0
	if err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".yml" {
			files++
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	rules := mustLoad(t, dir)
	if added := rules.Len() - mustLoad(t, "").Len(); added != files || files < 1000 {
		t.Errorf("%d files added %d rules", files, added)
	}

	file := program()
	file.Imports["KERNEL32.dll"] = []string{"DeleteFileW"}
	file.Sections = []string{"UPX0", "UPX1"}
	for _, needles := range rules.patterns.byGram {
		file.Strings = append(file.Strings, "x"+strings.ToUpper(needles[0].text), needles[0].text)
	}
	checkIndex(t, rules, file.Strings)
	got := rules.Match(file)
	for name, approximate := range map[string]bool{"delete file": true, "packed with UPX": false} {
		if !slices.ContainsFunc(got, func(m Match) bool { return m.Rule == name && m.Approximate == approximate }) {
			t.Errorf("%q with approximate %v is not among %v", name, approximate, got)
		}
	}
	if !reflect.DeepEqual(handOn(t, rules).Match(file), got) {
		t.Error("rules that were handed on match differently")
	}
	if got := rules.Match(Features{}); len(got) != 0 {
		t.Errorf("an empty file matched %v", got)
	}
}

func BenchmarkRules(b *testing.B) {
	file, ok := readProgram("/bin/bash")
	if !ok {
		b.Skip("/bin/bash is not an ELF or PE file")
	}
	b.Logf("%d strings", len(file.Strings))
	for _, set := range []string{"starter", "public"} {
		b.Run(set, func(b *testing.B) {
			dir := ""
			if set == "public" {
				dir = publicRules(b)
			}
			rules := mustLoad(b, dir)
			b.Run("match", func(b *testing.B) {
				for b.Loop() {
					rules.Match(file)
				}
			})
			b.Run("hand on", func(b *testing.B) {
				for b.Loop() {
					handOn(b, rules)
				}
			})
		})
	}
}
