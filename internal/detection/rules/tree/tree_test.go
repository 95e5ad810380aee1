package tree

import (
	"slices"
	"strings"
	"testing"

	"github.com/custody/custody/internal/detection/rules/facts"
	"github.com/custody/custody/internal/intel/stix"
)

func set(t testing.TB) *facts.Set {
	malware, err := stix.Parse([]byte(`{"type":"malware","id":"malware--1","name":"Toy, Inc (beta)"}`))
	if err != nil {
		t.Fatal(err)
	}
	return facts.New([]facts.Object{{Object: malware}})
}

func TestGroups(t *testing.T) {
	for body, want := range map[string]bool{
		"conditions: has_malware(Toy, Inc (beta))":                                  true,
		"conditions:\r\n  - has-malware('*')\r\n  - stix_type(note)":                false,
		"conditions:\n  any_of: [stix_type(note), stix_type(malware)]":              true,
		"conditions:\n  all_of: [stix_type(malware)]\n  none_of: [stix_type(note)]": true,
		"conditions:\n  none_of: [stix_type(note), stix_type(malware)]":             false,
	} {
		rule, diagnostics := Compile(body)
		if rule == nil {
			t.Fatalf("%q: %v", body, diagnostics)
		}
		if verdict := rule.Judge(set(t)); verdict.Matched != want || slices.Contains(verdict.ObjectIDs, "malware--1") != want {
			t.Errorf("%q: %+v", body, verdict)
		}
	}
}

func TestNothingUnderANoneOfIsBehindAMatch(t *testing.T) {
	rule, _ := Compile("conditions:\n  none_of:\n    - all_of: [stix_type(malware), stix_type(note)]")
	if verdict := rule.Judge(set(t)); !verdict.Matched || len(verdict.ObjectIDs) > 0 {
		t.Errorf("%+v", verdict)
	}
}

var faulty = map[string]facts.Diagnostic{
	"conditions: [stix_type(a)]\nnone_of: [stix_type(b)]":         {Line: 2, Message: "indent"},
	"conditions: [stix_type(a)]\n---\nconditions: [stix_type(b)]": {Line: 2, Message: "one YAML document"},
	"conditions: stix_type(a) or stix_type(b)":                    {Line: 1, Message: "any_of"},
	"conditions: has_domain(a.example, b.example)":                {Line: 1, Message: "one value"},
	"conditions: has_domain(*.example)":                           {Line: 1, Message: "whole value"},
	"conditions: count_indicators(5, 1)":                          {Line: 1, Message: "least"},
	"":                                                            {Line: 1, Message: "conditions"},
	"conditions:\n  all_of:\n    - a: b: c":                       {Line: 3, Message: "not valid YAML"},
	"conditions:\n  all_of:\n    - nope(x)":                       {Line: 3, Message: "no predicate nope"},
	"conditions:\n  some_of: [stix_type(a)]":                      {Line: 2, Message: "some_of"},
	"conditions:\n  all_of: []":                                   {Line: 2, Message: "one or more"},
	"conditions: &a\n  all_of: [*a, *a]":                          {Line: 2, Message: "limit"},
}

func TestDiagnosticsHaveTheirLine(t *testing.T) {
	for body, want := range faulty {
		if rule, got := Compile(body); rule != nil || len(got) != 1 || got[0].Line != want.Line ||
			!strings.Contains(got[0].Message, want.Message) {
			t.Errorf("%q: %+v", body, got)
		}
	}
}

func FuzzABodyGivesARuleOrDiagnostics(f *testing.F) {
	for body := range faulty {
		f.Add(body)
	}
	f.Add("conditions: [has_ip(192.0.2.1)]")
	f.Fuzz(func(t *testing.T, body string) {
		rule, diagnostics := Compile(body)
		if (rule == nil) == (len(diagnostics) == 0) {
			t.Fatalf("%v with %v", rule, diagnostics)
		}
		if rule != nil {
			rule.Judge(set(t))
		}
	})
}
