package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

// ran is the events of one test of package p, which says one thing. Without an end it is still running.
func ran(test, said, end string) []event {
	events := []event{{"run", "p", test, ""}, {"output", "p", test, "=== RUN   " + test + "\n"}, {"output", "p", test, said + "\n"}}
	if end == "" {
		return events
	}
	last := fmt.Sprintf("--- %s: %s (0.00s)\n", strings.ToUpper(end), test)
	return append(events, event{"output", "p", test, last}, event{end, "p", test, ""})
}

var (
	passed = []event{{"output", "p", "", "PASS\n"}, {"output", "p", "", "ok  \tp\t1s\n"}, {"pass", "p", "", ""}}
	failed = []event{{"output", "p", "", "FAIL\tp\t1s\n"}, {"fail", "p", "", ""}}
)

func filtered(t *testing.T, verbose bool, groups ...[]event) (string, error) {
	t.Helper()
	var in, out strings.Builder
	for _, group := range groups {
		for _, e := range group {
			line, err := json.Marshal(e)
			if err != nil {
				t.Fatal(err)
			}
			fmt.Fprintf(&in, "%s\n", line)
		}
	}
	err := filter(strings.NewReader(in.String()), &out, verbose)
	return out.String(), err
}

func TestOnlyAListedTestMaySkipAndOnlyForItsReason(t *testing.T) {
	for _, c := range []struct {
		test, reason string
		allowed      bool
	}{
		{"TestFeatures/soak/A_long_day", "this is long: make soak runs it", true},
		{"TestContractOfEventStoreDB", "set CUSTODY_TEST_EVENTSTORE_URL to run the contract", true},
		{"TestFeatures/soak/A_long_day", "install Chromium", false},
		{"TestOther", "this is long: make soak runs it", false},
	} {
		_, err := filtered(t, false, ran(c.test, c.reason, "skip"), passed)
		named := err != nil && strings.Contains(err.Error(), c.test+" (p)\n    "+c.reason)
		if (err == nil) != c.allowed || named == c.allowed {
			t.Errorf("%s, skipping with %q: %v", c.test, c.reason, err)
		}
	}
}

func TestItPrintsWhatGoTestWould(t *testing.T) {
	const untested = "?   \tp\t[no test files]\n"
	for name, c := range map[string]struct {
		events [][]event
		want   string
	}{
		"a pass": {[][]event{ran("TestA", "chatter", "pass"), passed}, "ok  \tp\t1s\n"},
		"a failure": {
			[][]event{ran("TestA", "chatter", "pass"), ran("TestB", "got 2", "fail"), failed},
			"--- FAIL: TestB (0.00s)\ngot 2\nFAIL\tp\t1s\n",
		},
		"a crash":        {[][]event{ran("TestA", "panic: timed out", ""), failed}, "panic: timed out\nFAIL\tp\t1s\n"},
		"a broken build": {[][]event{{{Action: "build-output", Output: "a.go:1: bad\n"}}, failed}, "a.go:1: bad\nFAIL\tp\t1s\n"},
		"no tests":       {[][]event{{{"output", "p", "", untested}, {"skip", "p", "", ""}}}, untested},
	} {
		if got, err := filtered(t, false, c.events...); got != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestVerboseOutputIsPrintedWholeAndOnce(t *testing.T) {
	got, err := filtered(t, true, ran("TestB", "got 2", "fail"), failed)
	if want := "=== RUN   TestB\ngot 2\n--- FAIL: TestB (0.00s)\nFAIL\tp\t1s\n"; got != want || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
