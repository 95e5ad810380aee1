package sigma_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/custody/custody/internal/detection/logs"
	"github.com/custody/custody/internal/detection/rules/sigma"
	"github.com/custody/custody/internal/testkit/sigmarules"
)

// expectPlainHits compares an index with the plain evaluator, which is given each record as an x-log-event by itself.
// So few events are too few for the plain evaluator's own index, and no text is spared a comparison.
func expectPlainHits(t *testing.T, bodies, records []string, stated logs.Source) (hits map[int][]int) {
	t.Helper()
	var rules []*sigma.Rule
	for _, body := range bodies {
		rules = append(rules, compile(t, body))
	}
	hits = scan(t, sigma.NewIndex(rules), stated, records...)

	var reader logs.Reader
	for i, record := range records {
		reader.Reset([]byte(record), stated)
		logsource, _ := json.Marshal(reader.Next().Source())
		events := eventsOf(t, fmt.Sprintf(`{"type": "x-log-event", "id": "e", "logsource": %s, "fields": %s}`, logsource, record))
		for n, rule := range rules {
			if want := rule.Matches(events); slices.Contains(hits[n], i+1) != want {
				t.Fatalf("the plain evaluator says %t, and the index differs, of\n%s\non %s from %s", want, bodies[n], record, logsource)
			}
		}
	}
	return hits
}

func seededDice(t *testing.T) dice {
	seed, err := strconv.ParseUint(os.Getenv("CUSTODY_TEST_SEED"), 10, 64)
	if err != nil {
		seed = uint64(rand.Uint32())
	}
	t.Logf("CUSTODY_TEST_SEED=%d", seed)
	return dice{rand.New(rand.NewPCG(seed, 0))}
}

func TestTheIndexGivesExactlyThePlainEvaluatorsHits(t *testing.T) {
	d := seededDice(t)
	const rules, records = 200, 150
	for _, stated := range []logs.Source{
		{Product: "windows", Service: "security", Category: "process_creation"}, {Product: "windows", Category: "registry_set"},
		{Product: "zeek"},
	} {
		var count int
		for _, lines := range expectPlainHits(t, several(rules, d.rule), several(records, d.record), stated) {
			count += len(lines)
		}
		if count < rules*records/50 || count > rules*records*9/10 {
			t.Errorf("%d hits of %d show little", count, rules*records)
		}
	}
}

// Both evaluators skip an expression whose required texts are absent, so those are held to the expression itself.
func TestAnExpressionIsSkippedOnlyWhereItCannotMatch(t *testing.T) {
	d := seededDice(t)
	values := several(200, func() string { return strings.ReplaceAll(d.upTo(6, "", d.piece), "\n", "") })
	var records []string
	for _, value := range values {
		records = append(records, `{"A":`+quoted(value)+"}")
	}
	expressions := several(500, func() string { return d.oneOf("", "(?i)") + d.expression(2) })
	var bodies []string
	for _, expression := range expressions {
		bodies = append(bodies, selecting("A|re: "+quoted(expression)))
	}
	hits := scan(t, indexOf(t, bodies...), logs.Source{Product: "toy"}, records...)
	for n, expression := range expressions {
		compiled := regexp.MustCompile(expression)
		for i, value := range values {
			if want := compiled.MatchString(value); slices.Contains(hits[n], i+1) != want {
				t.Fatalf("%s on %q is not %t", expression, value, want)
			}
		}
	}
}

func TestEachMadeUpWindowsRuleFindsItsEvent(t *testing.T) {
	var bodies, records []string
	for _, rule := range sigmarules.Windows(400) {
		bodies, records = append(bodies, rule.Body), append(records, rule.Match)
	}
	hits := expectPlainHits(t, bodies, records, logs.Source{})
	for n, body := range bodies {
		if !slices.Contains(hits[n], n+1) {
			t.Errorf("%s\nmisses %s", body, records[n])
		}
	}
}

// dice makes rules and records from so few pieces that they often meet, overlap and nearly meet.
type dice struct{ *rand.Rand }

func several(count int, one func() string) []string {
	all := make([]string, count)
	for i := range all {
		all[i] = one()
	}
	return all
}

func (d dice) oneOf(choices ...string) string { return choices[d.IntN(len(choices))] }

func (d dice) upTo(most int, separator string, one func() string) string {
	return strings.Join(several(1+d.IntN(most), one), separator)
}

func (d dice) piece() string {
	return d.oneOf("a", "a", "b", "A", "ab", "aba", `\`, " -", " /", " –", "1", "Σ", "ς", "K", "\u212a", "ſ", "s", "İ", "\n",
		"YWJh", "a long piece, which is past the end of any literal")
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

func (d dice) record() string {
	var members []string
	for _, name := range []string{"A", "B", "C", "N"} {
		if d.IntN(5) > 0 {
			members = append(members, quoted(name)+":"+d.value(2))
		}
	}
	if d.IntN(3) == 0 {
		members = append(members, `"EventID":4688`)
	}
	return "{" + strings.Join(members, ",") + "}"
}

func (d dice) value(depth int) string {
	switch roll := d.IntN(12); {
	case roll == 0 && depth > 0:
		return "[" + d.upTo(3, ",", func() string { return d.value(depth - 1) }) + "]"
	case roll == 1 && depth > 0:
		return `{"M":` + d.value(depth-1) + "}"
	case roll < 4:
		return d.oneOf("null", "[]", "{}", `""`, "true", "1", "1.0", "1e1", "-3", `"0x10"`, `"10.1.2.3"`, `"::ffff:10.0.0.1"`)
	}
	return quoted(d.upTo(5, "", d.piece))
}

func (d dice) rule() string {
	body := "logsource: " + d.oneOf("{}", "{}", "{product: windows}", "{category: process_creation}",
		"{product: windows, category: registry_event}", "{product: zeek}") + "\ndetection:\n"
	for _, name := range []string{"s1", "s2", "t"} {
		body += "  " + name + ": " + d.selection() + "\n"
	}
	return body + "  condition: " + d.condition(3) + "\n"
}

func (d dice) condition(depth int) string {
	switch roll := d.IntN(7); {
	case depth == 0 || roll < 2:
		return d.oneOf("s1", "s2", "t", "1 of s*", "all of s*", "1 of them")
	case roll == 2:
		return "not " + d.condition(depth-1)
	}
	return "(" + d.condition(depth-1) + d.oneOf(" and ", " or ", " and not ") + d.condition(depth-1) + ")"
}

func (d dice) selection() string {
	if d.IntN(8) == 0 {
		return d.patterns()
	}
	return "[" + d.upTo(2, ", ", func() string {
		fields := []string{"A", "B", "C", "N.M", "N"}
		d.Shuffle(len(fields), func(i, j int) { fields[i], fields[j] = fields[j], fields[i] })
		for i, field := range fields {
			fields[i] = field + d.clause()
		}
		return "{" + strings.Join(fields[:1+d.IntN(2)], ", ") + "}"
	}) + "]"
}

func (d dice) clause() string {
	switch d.IntN(8) {
	case 0:
		return d.oneOf(": null", ": [a, null]", ": ''", ": 1", ": 0x0a", ": true", "|exists: true", "|exists: false", "|gt: 0",
			"|cidr: 10.0.0.0/8", "|fieldref: A", "|fieldref|contains: B", "|base64|contains: aba", "|base64offset|contains: aba")
	case 1:
		return d.oneOf("|re: ", "|re|i: ") + quoted(d.expression(1))
	}
	return d.oneOf("", "|contains", "|contains", "|contains|all", "|startswith", "|endswith", "|contains|cased", "|windash|contains") +
		": " + d.patterns()
}

func (d dice) patterns() string {
	return "[" + d.upTo(3, ", ", func() string {
		return quoted(d.upTo(3, "", func() string { return d.oneOf(d.piece(), d.piece(), d.piece(), d.piece(), "*", "?") }))
	}) + "]"
}

func (d dice) expression(depth int) string {
	return d.upTo(3, "", func() string {
		if depth > 0 && d.IntN(3) == 0 {
			return "(" + d.upTo(3, "|", func() string { return d.expression(depth - 1) }) + ")" + d.oneOf("", "", "+", "?", "{2}", "{0,2}")
		}
		return d.oneOf("a", "ab", "A", "k", "s", "Σ", "İ", "b*", "b+", ".", `\\`, "^", "$", "(?i:ab)", "[aK]", "[-/ς]", "[^a]", `\d`)
	})
}
