package sigma_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/custody/custody/internal/detection/rules/facts"
	"github.com/custody/custody/internal/detection/rules/sigma"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/testkit/corpus"
)

func compile(t testing.TB, body string) *sigma.Rule {
	t.Helper()
	rule, diagnostics := sigma.Compile(body)
	if diagnostics != nil {
		t.Fatalf("%s\ngives %+v", body, diagnostics)
	}
	return rule
}

func eventsOf(t testing.TB, bodies ...string) *sigma.Events {
	t.Helper()
	var objects []*stix.Object
	for _, body := range bodies {
		object, err := stix.Parse([]byte(body))
		if err != nil {
			t.Fatalf("%s: %v", body, err)
		}
		objects = append(objects, object)
	}
	return sigma.EventsOf(facts.New(facts.Marked(objects)))
}

func logEvent(id, fields string) string {
	return fmt.Sprintf(`{"type": "x-log-event", "id": %q, "fields": %s}`, id, fields)
}

// selecting returns a rule whose one selection is on line 3.
func selecting(selection string) string {
	return "detection:\n  s:\n    " + selection + "\n  condition: s\n"
}

func TestPublishedRulesLoad(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(corpus.Path(t, "sigma-linux"), "*.yml"))
	if len(paths) == 0 {
		t.Fatal("there are no rules")
	}
	for _, path := range paths {
		body, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if rule := compile(t, string(body)); !sigma.Is(string(body)) || rule.Author() == "" {
			t.Errorf("%s is not taken for Sigma, or has no author", path)
		}
	}
}

func TestIs(t *testing.T) {
	for body, want := range map[string]bool{
		"detection: {}":                       true,
		"{title: x, detection: {}}":           true,
		"title: x\n---\ncorrelation: {}":      true,
		"title: 'x\r\ndetection:\r\n":         true,
		"conditions:\n  detection: x":         false,
		"description: |\n  detection: x":      false,
		"conditions: [\n  has_ttp(T1059)\n":   false,
		"- detection\n- has_domain(a.test)\n": false,
		"":                                    false,
	} {
		if sigma.Is(body) != want {
			t.Errorf("Is(%q) is not %t", body, want)
		}
	}
}

func TestDiagnostics(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%sx]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
	}
	condition := func(text string) string { return "detection:\n  s: {A: 1}\n  condition: " + text }
	for _, c := range []struct {
		body string
		line int
		says string
	}{
		{"", 1, "must be a map"},
		{"title: x", 1, "needs a detection"},
		{"title: x\r\ndetection:\r\n  s:\r\n    A: 1\r\n   B: 2\r\n  condition: s\r\n", 5, "not valid"},
		{selecting("A: 'open"), 3, "not valid"},
		{selecting("A: *.exe"), 3, "not valid"},
		{selecting("A: !x y"), 3, "quotes"},
		{"title: x\ncorrelation: {type: event_count}", 2, "correlation"},
		{selecting("A: 1") + "---\ncorrelation: {}", 6, "correlation"},
		{selecting("A: 1") + "---\ntitle: y", 6, "collections"},
		{selecting("A: 1") + "  timeframe: 5m", 5, "timeframe"},
		{condition("s | count() by A > 5"), 3, "aggregations (| count()"},
		{condition("s and t"), 3, `no selection "t"`},
		{condition("s and"), 3, "missing"},
		{condition("s s"), 3, "is due"},
		{condition("(s"), 3, "not closed"},
		{condition("2 of s*"), 3, "2 of"},
		{condition("all of t*"), 3, "no selection matches"},
		{condition(strings.Repeat("(", 5000) + "s"), 3, "nested"},
		{condition(strings.Repeat("s or ", 20_000) + "s"), 3, "more than"},
		{"detection:\n  s: {A: 1}", 1, "needs a condition"},
		{selecting(""), 2, "empty"},
		{selecting("{}"), 3, "empty"},
		{selecting("A: []"), 3, "empty"},
		{selecting("A: 1\n    A: 2"), 4, "repeated"},
		{selecting("<<: {A: 1}"), 3, "merge"},
		{selecting("A: {B: 1}"), 3, "must be text"},
		{selecting("A|expand: '%servers%'"), 3, "placeholders"},
		{selecting("A|sounds_like: x"), 3, `"sounds_like"`},
		{selecting("A|contains|startswith: x"), 3, "startswith cannot follow"},
		{selecting("A|contains|base64: x"), 3, "base64 cannot follow"},
		{selecting("A|i: x"), 3, "i cannot follow"},
		{selecting("A|contains: null"), 3, "null"},
		{selecting("A|base64: 'x*'"), 3, "wildcards"},
		{selecting("A|base64offset|contains: x"), 3, "too short"},
		{selecting("A|utf16: x"), 3, "not text"},
		{selecting("A|windash|base64: '-a -b -c -d -e'"), 3, "spellings"},
		{selecting("A|fieldref: 'B*'"), 3, "wildcards"},
		{selecting("'|exists': true"), 3, "needs a field"},
		{selecting("A|exists: maybe"), 3, "true or false"},
		{selecting("A|gt: many"), 3, "not a number"},
		{selecting("A|cidr:\n      - 10.0.0.0/8\n      - 10.0.0.0/33"), 5, "CIDR"},
		{selecting("A|re: 'a(?!b)'"), 3, "lookahead"},
		{selecting(`A|re: '(a)\1'`), 3, "backreference"},
		{selecting("A|re: 'a++'"), 3, "regular expression"},
		{selecting("A|re: '[a'"), 3, "regular expression"},
		{bomb + selecting("A: *a11"), 1, "aliases included"},
		{selecting("A: &loop [*loop]"), 3, "nested"},
		{selecting("A: " + strings.Repeat("[", 100) + strings.Repeat("]", 100)), 3, "nested"},
		{selecting("A: " + strings.Repeat("[", 20_000)), 3, "depth"},
	} {
		rule, got := sigma.Compile(c.body)
		if rule != nil || len(got) != 1 || got[0].Line != c.line || !strings.Contains(got[0].Message, c.says) {
			t.Errorf("%.200q gives %+v, want %q on line %d", c.body, got, c.says, c.line)
		}
	}
}

func TestConditions(t *testing.T) {
	// Each event is named for the selections that it satisfies.
	var bodies []string
	for _, id := range []string{"-", "a", "b", "c", "ab", "ac", "bc", "abc", "u"} {
		bodies = append(bodies, logEvent(id, fmt.Sprintf(`{"A": %q}`, id)))
	}
	events := eventsOf(t, bodies...)
	for condition, want := range map[string]string{
		"sel_a and sel_b":                 "ab abc",
		"sel_a or sel_b and notice":       "a ab abc ac bc",
		"(sel_a or sel_b) and notice":     "abc ac bc",
		"not sel_a and sel_b":             "b bc",
		"not(sel_a or sel_b)":             "- c u",
		"not not _u":                      "u",
		"sel_a AND NOT sel_b":             "a ac",
		"all of sel_*":                    "ab abc",
		"notice and not 1 of sel_*":       "c",
		"notice and not all of s*l_*":     "ac bc c",
		"1 of *_a":                        "a ab abc ac",
		"1 of them":                       "a ab abc ac b bc c",
		"all of them":                     "abc",
		"1 of _*":                         "u",
		"[_u, sel_a and sel_b]":           "ab abc u",
		"|\n    sel_a\n    and\n    _u\n": "",
	} {
		rule := compile(t, "detection:\n  sel_a: [a]\n  sel_b: [b]\n  notice: [c]\n  _u: [u]\n  condition: "+condition)
		if got := strings.Join(rule.Judge(events).ObjectIDs, " "); got != want || rule.Matches(events) != (want != "") {
			t.Errorf("%s matches %q, want %q", condition, got, want)
		}
	}
}

const explained = `title: Toy download
author: A. Nalyst
tags: [attack.t1105]
detection:
  tool:
    Image|endswith: &tool /fetch
    CommandLine|contains: --save
  trusted:
    User: root
  nested:
    ParentImage|endswith: *tool
  condition: tool and not trusted and not nested
`

func TestDetails(t *testing.T) {
	rule := compile(t, explained)
	if !slices.Equal(rule.Tags(), []string{"attack.t1105"}) {
		t.Errorf("the tags are %q", rule.Tags())
	}
	far := logEvent("far", `{"Image": "/bin/ls"}`)
	near := logEvent("near", `{"Image": "/bin/fetch", "CommandLine": "fetch --show"}`)
	hit := logEvent("hit", `{"Image": "/bin/fetch", "CommandLine": "fetch --save"}`)
	filtered := logEvent("filtered", `{"Image": "/bin/fetch", "CommandLine": "fetch --save", "User": "root"}`)
	for _, c := range []struct {
		bodies []string
		detail int
		want   string
	}{
		{
			[]string{filtered, hit}, 0,
			"{tool true [hit] matches 2 objects; hit satisfies Image|endswith: '/fetch' (it has '/bin/fetch') and CommandLine|contains: '--save' (it has 'fetch --save')}",
		},
		{[]string{filtered, hit}, 1, "{trusted true [] matches 1 object; filtered satisfies User: 'root' (it has 'root')}"},
		{
			[]string{filtered, hit}, 3,
			"{tool and not trusted and not nested true [hit] Toy download (author: A. Nalyst) matches 1 object}",
		},
		{
			[]string{far, near}, 0,
			"{tool false [] matches no object; the closest, near, fails CommandLine|contains: '--save' (it has 'fetch --show')}",
		},
		{
			[]string{far, near}, 3,
			"{tool and not trusted and not nested false [] no object satisfies the condition, of 2 objects looked at}",
		},
		{nil, 0, "{tool false [] there is no object to look at}"},
	} {
		if got := fmt.Sprint(rule.Judge(eventsOf(t, c.bodies...)).Details[c.detail]); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

func FuzzRule(f *testing.F) {
	f.Add(explained, `{"Image": "/bin/fetch", "CommandLine": "--save"}`)
	for _, c := range selections {
		f.Add(selecting(c.selection), c.match[:min(len(c.match), 200)])
	}
	f.Fuzz(func(t *testing.T, body, fields string) {
		rule, diagnostics := sigma.Compile(body)
		if (rule == nil) == (diagnostics == nil) {
			t.Fatalf("the rule is %v, with %v", rule, diagnostics)
		}
		object, err := stix.Parse([]byte(logEvent("e", fields)))
		if rule == nil || err != nil {
			return
		}
		one := facts.Marked([]*stix.Object{object})
		alone, indexed := sigma.EventsOf(facts.New(one)), sigma.EventsOf(facts.New(slices.Repeat(one, 70)))
		if want := rule.Judge(alone).Matched; rule.Matches(alone) != want || rule.Matches(indexed) != want {
			t.Fatalf("Judge says %t, and Matches differs", want)
		}
	})
}

func BenchmarkThousandRules(b *testing.B) {
	var bodies []string
	for i := range 10_000 {
		bodies = append(bodies, fmt.Sprintf(`{"type": "process", "id": "process--%d", "x_image": "C:\\Windows\\System32\\tool%d.exe",
			"command_line": "tool%[2]d.exe /quiet -Input C:\\Users\\user%[1]d\\AppData\\Local\\Temp\\report-%[1]x.dat -s --log-level verbose"}`, i, i%50))
	}
	var rules []*sigma.Rule
	for i := range 1000 {
		rules = append(rules, compile(b, fmt.Sprintf(`logsource: {category: process_creation, product: windows}
detection:
  sel_image: {Image|endswith: ['\tool%[2]d.exe', '\other%[1]d.exe'], CommandLine|windash|contains|all: [' -s ', ' -x%[1]d']}
  sel_words: {CommandLine|contains: [dump%[1]d, 'secret %[1]d', '\Temp\*\run%[1]d', 'user%[1]d\App', encoded, bypass, hidden, ' iex']}
  sel_regex: {CommandLine|re: '(?i)\s-token%[1]d=\w+'}
  filter: {Image|startswith: 'C:\Program Files\'}
  condition: 1 of sel_* and not filter`, i, i%50)))
	}
	events := eventsOf(b, bodies...)
	for b.Loop() {
		for _, rule := range rules {
			if !rule.Matches(events) {
				b.Fatal("a rule misses its user")
			}
		}
	}
}
