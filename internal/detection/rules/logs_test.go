package rules_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/custody/custody/internal/detection/logs"
	"github.com/custody/custody/internal/detection/rules"
	"github.com/custody/custody/internal/testkit/sigmarules"
)

var (
	linuxProcesses = logs.Source{Product: "linux", Category: "process_creation"}
	arrival        = time.Date(2026, 5, 6, 7, 0, 0, 0, time.UTC)
)

// counted gives rules their positions as ids, and counts how often they are loaded.
func counted(key string, loads *int, list ...rules.Rule) rules.LogRules {
	for i := range list {
		list[i].ID = fmt.Sprint(i)
	}
	return rules.LogRules{Key: key, Load: func(context.Context) ([]rules.Rule, error) {
		*loads++
		return list, nil
	}}
}

func judgeLog(t *testing.T, e *rules.Engines, set rules.LogRules, stated logs.Source, text string) []rules.LogVerdict {
	t.Helper()
	verdicts, err := e.JudgeLog(t.Context(), set, rules.Segment{Text: []byte(text), Stated: stated, Arrived: arrival})
	if err != nil {
		t.Fatal(err)
	}
	return verdicts
}

func TestOnlySigmaRulesJudgeALog(t *testing.T) {
	broken := rules.Rule{Engine: rules.YAML, Body: "detection: {}"}
	set := counted("all", new(0), treeRule, hyRule, prologRule, sigmaRule, broken)
	text := `{"CommandLine": "ls"}` + "\n" + `{"CommandLine": "curl first", "@timestamp": "2026-05-06T06:00:00Z"}` + "\n" +
		strings.Repeat(`{"CommandLine": "curl x"}`+"\n", 11) + `{"CommandLine": "curl y", "@timestamp": "2026-05-06T05:00:00Z"}` + "\n"

	got := judgeLog(t, newEngines(t, time.Minute), set, linuxProcesses, text)
	if len(got) != 2 {
		t.Fatalf("got %+v", got)
	}
	hit := got[0]
	if hit.RuleID != "3" || hit.Count != 13 || len(hit.Examples) != 10 || !strings.Contains(hit.Examples[0], "curl first") {
		t.Errorf("the hit is %+v", hit)
	}
	if !hit.First.Equal(arrival.Add(-2*time.Hour)) || !hit.Last.Equal(arrival) {
		t.Errorf("the hit is from %v to %v", hit.First, hit.Last)
	}
	if got[1].RuleID != "4" || !strings.Contains(got[1].Error, "needs a condition") {
		t.Errorf("the failure is %+v", got[1])
	}
}

func TestRulesStayCompiledBetweenSegments(t *testing.T) {
	e := newEngines(t, time.Minute)
	madeUp := sigmarules.Windows(500)
	var list []rules.Rule
	for _, r := range madeUp {
		list = append(list, rules.Rule{Engine: rules.YAML, Body: r.Body})
	}
	var loads int
	large, small := counted("large", &loads, list...), counted("small", &loads, sigmaRule)

	errLoad := errors.New("the rules cannot be read")
	failing := rules.LogRules{Key: "large", Load: func(context.Context) ([]rules.Rule, error) { return nil, errLoad }}
	if _, err := e.JudgeLog(t.Context(), failing, rules.Segment{Text: []byte("{}\n")}); !errors.Is(err, errLoad) {
		t.Fatalf("got %v", err)
	}
	for _, n := range []int{0, len(madeUp) - 1} {
		var found bool
		for _, v := range judgeLog(t, e, large, logs.Source{}, madeUp[n].Match+"\n") {
			found = found || v.RuleID == fmt.Sprint(n) && v.Count == 1
		}
		if got := judgeLog(t, e, small, linuxProcesses, `{"CommandLine": "curl"}`+"\n"); !found || len(got) != 1 || got[0].Count != 1 {
			t.Errorf("rule %d matches: %t; the other set gives %+v", n, found, got)
		}
	}
	if loads != 2 {
		t.Errorf("two sets were loaded %d times", loads)
	}
}

func TestARuleThatMeetsALimitOnALogFailsAlone(t *testing.T) {
	slow := rules.Rule{Engine: rules.YAML, Body: `detection: {s: {A|re: '` + strings.Repeat("(?:[ab]{1,30}c?){30}", 4) + `\d'}, condition: s}`}
	record := func(length int) string {
		return `{"CommandLine": "curl", "A": "` + strings.Repeat("ab", length/2) + "\"}\n"
	}
	e := newEngines(t, 2*time.Second)
	for how, text := range map[string]string{
		"record by record": strings.Repeat(record(400), 2000),
		"on one record":    record(1_000_000),
	} {
		got := judgeLog(t, e, counted(how, new(0), slow, sigmaRule), linuxProcesses, text)
		if len(got) != 2 || !strings.Contains(got[0].Error, "--rule-timeout") || got[1].Count != strings.Count(text, "\n") {
			t.Errorf("%s: got %.600v", how, fmt.Sprintf("%+v", got))
		}
	}
}
