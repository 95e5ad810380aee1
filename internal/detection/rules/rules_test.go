package rules_test

import (
	"errors"
	"io"
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/custody/custody/internal/detection/rules"
	"github.com/custody/custody/internal/detection/rules/facts"
	"github.com/custody/custody/internal/detection/rules/prolog"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/isolate"
)

func TestMain(m *testing.M) {
	isolate.Main(map[string]isolate.Handler{rules.Task: rules.Handler()})
	os.Exit(m.Run())
}

const (
	sigmaBody = "title: Curl\nauthor: Zoë\ntags: [attack.t1105]\nlogsource: {product: linux, category: process_creation}\n" +
		"detection:\n  fetches:\n    CommandLine|contains: curl\n  condition: fetches\n"
	objects = `[{"type":"malware","name":"Toy"},{"type":"indicator","revoked":true},{"type":"process","command_line":"curl x"}]`
)

var (
	treeRule   = rules.Rule{Engine: rules.YAML, Body: "conditions:\n  all_of:\n    - stix_type(malware)\n"}
	sigmaRule  = rules.Rule{Engine: rules.YAML, Body: sigmaBody}
	hyRule     = rules.Rule{Engine: rules.Hy, Body: "\uFEFF(defn match [inv] (.get-indicators inv))"}
	prologRule = rules.Rule{Engine: rules.Prolog, Body: "match(M) :- node(M, malware)."}
)

func newEngines(t *testing.T, limit time.Duration) *rules.Engines {
	t.Helper()
	e, err := rules.New(rules.Options{Time: limit, Memory: 512 << 20, Slots: 1, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	return e
}

func judge(t *testing.T, e *rules.Engines, fixture string, detailed bool, all ...rules.Rule) []facts.Verdict {
	t.Helper()
	set, err := rules.ReadFixture([]byte(fixture))
	if err != nil {
		t.Fatal(err)
	}
	verdicts, err := e.Judge(t.Context(), all, rules.Standalone(set), detailed)
	if err != nil || len(verdicts) != len(all) {
		t.Fatalf("%d verdicts for %d rules, %v", len(verdicts), len(all), err)
	}
	return verdicts
}

func expectHit(t *testing.T, v facts.Verdict, id string) {
	t.Helper()
	if !v.Matched || v.Error != "" || !slices.Equal(v.ObjectIDs, []string{id}) {
		t.Errorf("got %+v, want a hit on %s", v, id)
	}
}

func TestEachRuleGetsItsOwnVerdictWhateverItsEngine(t *testing.T) {
	e := newEngines(t, time.Minute)
	if !e.HasProlog() {
		t.Skip(prolog.ErrMissing)
	}
	all := []rules.Rule{sigmaRule, prologRule, hyRule, treeRule}
	for _, detailed := range []bool{false, true} {
		verdicts := judge(t, e, objects, detailed, all...)
		for i, id := range []string{"process--2", "malware--0", "indicator--1", "malware--0"} {
			expectHit(t, verdicts[i], id)
			if (len(verdicts[i].Details) > 0) != detailed {
				t.Errorf("rule %d, detailed %t: the details are %+v", i, detailed, verdicts[i].Details)
			}
		}
	}
	// The same child has just held another set.
	for i, v := range judge(t, e, `[{"type":"tool"}]`, false, all...) {
		if v.Matched || v.Error != "" || len(v.ObjectIDs) > 0 {
			t.Errorf("rule %d on another set: %+v", i, v)
		}
	}
}

func TestARuleThatCannotRunFailsAlone(t *testing.T) {
	diagnosed := treeRule
	diagnosed.Diagnostics = []facts.Diagnostic{{Line: 2, Message: "one"}, {Line: 5, Message: "two"}}
	unclosed := rules.Rule{Engine: rules.Hy, Body: "\n(defn match [inv]"}
	endless := rules.Rule{Engine: rules.Hy, Body: "(defn match [inv] (while True 1))"}

	verdicts := judge(t, newEngines(t, 2*time.Second), objects, false, diagnosed, unclosed, endless, treeRule, hyRule)
	for i, want := range []string{"the rule has diagnostics: line 2: one; line 5: two", "diagnostics: line 2", "limit"} {
		if v := verdicts[i]; v.Matched || !strings.Contains(v.Error, want) {
			t.Errorf("got %+v, want an error with %q", v, want)
		}
	}
	expectHit(t, verdicts[3], "malware--0")
	expectHit(t, verdicts[4], "indicator--1")
}

func TestASourceThatFailsLeavesNoVerdict(t *testing.T) {
	broken := errors.New("the workspace is away")
	verdicts, err := newEngines(t, time.Minute).Judge(t.Context(), []rules.Rule{treeRule}, func(io.Writer) error { return broken }, false)
	if !errors.Is(err, broken) || verdicts != nil {
		t.Errorf("got %+v, %v", verdicts, err)
	}
}

func TestCheckGivesDiagnosticsAndASigmaRulesOwnTags(t *testing.T) {
	e := newEngines(t, time.Minute)
	checked, err := e.Check(t.Context(), rules.YAML, sigmaBody)
	if err != nil || len(checked.Diagnostics) > 0 || checked.Author != "Zoë" || !slices.Equal(checked.Tags, []string{"attack.t1105"}) {
		t.Errorf("got %+v, %v", checked, err)
	}
	checked, err = e.Check(t.Context(), rules.YAML, "conditions:\n  all_of:\n"+strings.Repeat("    - no_such(x)\n", 60))
	if err != nil || len(checked.Diagnostics) != 50 || checked.Diagnostics[0].Line != 3 {
		t.Errorf("want the first 50 of 60 diagnostics, from line 3; got %+v, %v", checked, err)
	}
}

func TestWithoutPrologOnlyItsRulesFail(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	e := newEngines(t, time.Minute)
	if _, err := e.Check(t.Context(), rules.Prolog, prologRule.Body); e.HasProlog() || fault.KindOf(err) != fault.KindInvalid {
		t.Errorf("checking gave %v", err)
	}
	verdicts := judge(t, e, objects, false, prologRule, treeRule)
	if verdicts[0].Error != prolog.ErrMissing.Error() {
		t.Errorf("got %+v", verdicts[0])
	}
	expectHit(t, verdicts[1], "malware--0")
}

func TestTechniquesAreFoundAmongTags(t *testing.T) {
	got := rules.Techniques([]string{"attack.t1105", " T1059.004 ", "attack.execution", "ATTACK.T1105", "cve.2024.1", ""})
	if want := []string{"T1059.004", "T1105"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
