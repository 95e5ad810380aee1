package pasted_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/custody/custody/internal/detection/rules/facts"
	"github.com/custody/custody/internal/detection/rules/pasted"
	"github.com/custody/custody/internal/testkit/corpus"
)

func TestWhatAPageDidIsFoundAtItsLine(t *testing.T) {
	const selection = "detection:\n  s:\n    "
	for _, c := range []struct {
		check func(string) []facts.Diagnostic
		body  string
		line  int // 0 if the body is sound
		says  string
	}{
		{pasted.YAML, selection + "Image: ‘/bin/nc’", 3, "curly quote ‘"},
		{pasted.YAML, selection + "Image: [a, ” -e “]", 3, "curly quote ”"},
		{pasted.YAML, selection + "“Image”: a", 3, "curly"},
		{pasted.YAML, selection + "Image:\u00A0a", 3, "U+00A0"},
		{pasted.YAML, selection + "Image: 'nc\u202F-e'", 3, "U+202F"},
		{pasted.YAML, selection + "Image: \"nc\u200B\"", 3, "U+200B"},
		{pasted.YAML, selection + "Image:\n      – a\n      – b", 4, "hyphen"},
		{pasted.YAML, "x: &x ‘a’\n" + selection + "Image: *x", 1, "curly"},
		{pasted.YAML, "logsource:\n\u00A0 category: a", 2, "U+00A0"},
		{pasted.YAML, "title: a\nLogsource: {category: a}", 2, "write logsource"},
		{pasted.YAML, "title: a\nlog_source: {category: a}", 2, "write logsource"},
		{pasted.YAML, "logsource:\n  Category: a", 2, "write category"},
		{pasted.YAML, "title: a\nDETECTION: {}", 2, "write detection"},
		{pasted.YAML, "conditions: [has_ip(*)]\nNone_Of: [has_url(*)]", 2, "write none_of"},
		{pasted.YAML, "conditions:\n  - has_malware(“Toy”)", 2, "curly"},
		{pasted.YAML, "conditions:\n  - stix_rel(a, ‘uses’, b)", 2, "curly"},
		{pasted.YAML, "conditions:\n  - has_malware(Toy\u00A0Loader)", 2, "U+00A0"},
		{pasted.Hy, "(defn match [inv]\n (has-malware “Toy”))", 2, "curly"},
		{pasted.Hy, "; \"\n(has-malware \"Toy\u00A0Loader\")", 2, "U+00A0"},
		{pasted.Prolog, "% it's\nmatch(M) :- property(M, name, ‘Toy’).", 2, "curly"},
		{pasted.Prolog, "a(0'\").\nmatch(M) :- property(M, name, 'Toy\u00A0Loader').", 2, "U+00A0"},

		{pasted.YAML, "title: “A”\u00A0rule # ‘b’\n" + selection + "Image: ['“a”', it’s, '\u00A0', \"a\\u00A0b\", '– a']", 0, ""},
		{pasted.YAML, "detection: &d\n  Condition: *d\n  condition: Condition", 0, ""},
		{pasted.YAML, "conditions: [has_malware(Moth’s), has_malware('“Toy”')]", 0, ""},
		{pasted.Hy, "; “a”\u00A0\n(f\u00A0\"“a” \\\" \\u00A0\" #[[‘]])", 0, ""},
		{pasted.Prolog, "/* “a”\u00A0*/ a('“a”', \"it’s\"). % ‘", 0, ""},
	} {
		found := c.check(c.body)
		if c.line == 0 && len(found) == 0 {
			continue
		}
		if len(found) != 1 || found[0].Line != c.line || !strings.Contains(found[0].Message, c.says) {
			t.Errorf("%q gives %+v, want %q at line %d", c.body, found, c.says, c.line)
		}
	}
}

func TestPublishedRulesAreSound(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(corpus.Path(t, "sigma-linux"), "*.yml"))
	if len(paths) == 0 {
		t.Fatal("there are no rules")
	}
	for _, path := range paths {
		body, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if found := pasted.YAML(string(body)); len(found) > 0 {
			t.Errorf("%s: %+v", path, found)
		}
	}
}
