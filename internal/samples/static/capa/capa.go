// Package capa says what a program can do, by rules in capa's YAML format.
//
// Rules are evaluated over the imports, exports, sections and strings of a whole
// file; nothing is disassembled. What that cannot show is unknown rather than
// absent, so no rule matches on the lack of something that was never looked for.
// A match that rests on a scope narrower than the file is marked approximate:
// its features are in the file, but perhaps not in one function.
package capa

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"slices"
	"strings"
)

// Features is what static analysis saw in one file.
type Features struct {
	Format string // pe, elf, macho or ""
	OS     string // windows, linux, macos or ""
	Arch   string // i386, amd64, aarch64 or ""

	// Imports has symbols by library. An ordinal is "#9" or "ord9".
	Imports                    map[string][]string
	Exports, Sections, Strings []string
}

// Match is a rule that holds for a file.
type Match struct {
	Rule        string   `json:"rule"`
	Namespace   string   `json:"namespace"`
	Attack      []string `json:"attack"` // technique ids, never nil
	Approximate bool     `json:"approximate"`
}

// Rules is a loaded rule set. It is safe for concurrent use and keeps nothing
// of the files it has matched.
type Rules struct {
	rules    []rule           // by name
	named    map[string][]int // the rules that a name or a namespace stands for
	symbols  map[symbol]bool  // the symbols that some rule asks about
	patterns *patterns
}

// Len is the number of rules, hidden ones included.
func (r *Rules) Len() int { return len(r.rules) }

// Match returns the rules that hold for a file, sorted by name. Library rules
// and those under internal/ serve other rules and are left out.
func (r *Rules) Match(f Features) []Match {
	matches := []Match{}
	for i, t := range evaluate(r, f) {
		if rule := &r.rules[i]; t >= likely && !rule.Hidden {
			matches = append(matches, Match{
				Rule:        rule.Name,
				Namespace:   rule.Namespace,
				Attack:      append([]string{}, rule.Attack...),
				Approximate: t == likely,
			})
		}
	}
	return matches
}

// MarshalBinary encodes the rules for another process of the same program,
// which then needs neither the files nor the time to parse them.
func (r *Rules) MarshalBinary() ([]byte, error) {
	var buf bytes.Buffer
	if err := gob.NewEncoder(&buf).Encode(r.rules); err != nil {
		return nil, fmt.Errorf("encode capability rules: %w", err)
	}
	return buf.Bytes(), nil
}

// UnmarshalBinary replaces r with what MarshalBinary wrote.
func (r *Rules) UnmarshalBinary(data []byte) error {
	var rules []rule
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&rules); err != nil {
		return fmt.Errorf("decode capability rules: %w", err)
	}
	*r = *indexRules(rules)
	return nil
}

// indexRules indexes rules that have distinct names.
func indexRules(rules []rule) *Rules {
	slices.SortFunc(rules, func(a, b rule) int { return strings.Compare(a.Name, b.Name) })
	r := &Rules{rules: rules, named: map[string][]int{}, symbols: map[symbol]bool{}, patterns: newPatterns()}
	for i := range rules {
		r.named[rules[i].Name] = append(r.named[rules[i].Name], i)
		for ns := rules[i].Namespace; ns != ""; ns = ns[:max(strings.LastIndexByte(ns, '/'), 0)] {
			r.named[ns] = append(r.named[ns], i)
		}
		r.index(&rules[i].Root)
	}
	return r
}

func (r *Rules) index(n *node) {
	switch n.Op {
	case opAPI, opImport, opExport, opSection:
		r.symbols[n.symbol()] = true
	case opString, opSubstring, opRegex:
		n.pattern = r.patterns.add(n)
	}
	for i := range n.Children {
		r.index(&n.Children[i])
	}
}
