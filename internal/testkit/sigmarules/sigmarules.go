// Package sigmarules makes up Sigma rules for Windows, for tests and benchmarks.
//
// They have the shapes of published ones: most are about processes, many name the same few programs and flags,
// most have filters, and some have regular expressions, long lists of hashes, or no text to search for at all.
package sigmarules

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
)

// Rule is a body, and a Windows event that it matches, as one line of evtx_dump's JSON.
type Rule struct{ Title, Body, Match string }

// Windows returns that many rules, which are always the same. Ordinary activity matches few of them.
func Windows(count int) []Rule {
	rules := make([]Rule, count)
	for n := range rules {
		d := &draft{dice: rand.New(rand.NewPCG(uint64(n), 3)), fields: map[string]string{}}
		roll := d.dice.IntN(100)
		for _, s := range shapes {
			if roll -= s.percent; roll < 0 {
				s.write(d)
				rules[n] = d.finish(n, s)
				break
			}
		}
	}
	return rules
}

// draft is a rule's detection, and the fields of the event that satisfies it.
type draft struct {
	dice      *rand.Rand
	detection strings.Builder
	filtered  bool
	fields    map[string]string
}

func (d *draft) begin(selection string) { fmt.Fprintf(&d.detection, "    %s:\n", selection) }

// list writes a clause. A key that starts with "- " is one of several alternatives.
func (d *draft) list(key string, values ...string) {
	fmt.Fprintf(&d.detection, "        %s:\n", key)
	for _, value := range values {
		fmt.Fprintf(&d.detection, "            - '%s'\n", value)
	}
}

// require writes a clause, and adds to the event what satisfies it.
func (d *draft) require(key string, values ...string) {
	d.list(key, values...)
	field, _, _ := strings.Cut(strings.TrimPrefix(key, "- "), "|")
	if !strings.HasSuffix(key, "|all") {
		values = values[len(values)-1:]
	}
	d.fields[field] += strings.Join(values, "")
}

// filter writes a selection that excludes, and which the event does not satisfy.
func (d *draft) filter(key string, values ...string) {
	d.begin("filter_" + d.word())
	d.list(key, values...)
	d.filtered = true
}

func (d *draft) finish(n int, s shape) Rule {
	title := fmt.Sprintf("Made-up activity %d", n)
	condition := "all of selection*"
	if d.filtered {
		condition += " and not 1 of filter_*"
	}
	body := fmt.Sprintf(`title: %s
id: 00000000-0000-4000-8000-%012d
status: test
description: Detects the use of %s, which nobody has ever seen.
references:
    - https://research.example/%s
tags:
    - attack.t%s
logsource:
    product: windows
    %s
detection:
%s    condition: %s
falsepositives:
    - Unknown
level: %s
`, title, n, d.word(), d.word(), d.oneOf("1059.001", "1003", "1218", "1547.001", "1105"), s.logsource,
		&d.detection, condition, d.oneOf("low", "medium", "medium", "high", "high", "critical"))

	system := map[string]any{
		"Provider_attributes": map[string]string{"Name": s.provider}, "EventID": s.eventID, "Channel": s.channel,
	}
	match, _ := json.Marshal(map[string]any{"Event": map[string]any{"System": system, "EventData": d.fields}}) // all is text
	return Rule{Title: title, Body: body, Match: string(match)}
}

func (d *draft) oneOf(choices ...string) string { return choices[d.dice.IntN(len(choices))] }

// upTo returns at least one value, and more often few than many.
func (d *draft) upTo(most int, value func() string) []string {
	values := make([]string, 1+d.dice.IntN(1+d.dice.IntN(most)))
	for i := range values {
		values[i] = value()
	}
	return values
}

func (d *draft) letters(count int, alphabet string) string {
	text := make([]byte, count)
	for i := range text {
		text[i] = alphabet[d.dice.IntN(len(alphabet))]
	}
	return string(text)
}

// word is rare, but made of the commonest letters, so that a search often follows it part of the way.
func (d *draft) word() string { return d.letters(7+d.dice.IntN(9), "eeettaaooiinnssrrhldcumpfgwy") }
