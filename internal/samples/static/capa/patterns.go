package capa

import (
	"regexp"
	"strings"
	"sync"
)

// gramLength is how many bytes of a needle the index is keyed on.
const gramLength = 3

// patterns finds all the string features of a rule set in one pass. A pattern
// is tried only on strings that contain one of its needles, so most
// expressions are never even compiled.
type patterns struct {
	all    []pattern
	byGram map[gram][]needle
	filter [1 << 15]bool // the slots of byGram's keys
}

type pattern struct {
	matches func(string) bool
	indexed bool // false if its needles are too short to be of use
}

type needle struct {
	text    string
	pattern int
}

// gram is the latest bytes of a text, with letters folded to one case.
type gram uint32

func (g gram) push(b byte) gram { return (g<<8 | gram(b|0x20)) & (1<<(8*gramLength) - 1) }
func (g gram) slot() gram       { return g * 0x9E3779B1 >> 17 }

func newPatterns() *patterns { return &patterns{byGram: map[gram][]needle{}} }

// add returns the number of a string feature's pattern.
func (p *patterns) add(n *node) int {
	id, indexed := len(p.all), shortest(n.Needles) >= gramLength
	p.all = append(p.all, pattern{matcher(n.Op, n.Text), indexed})
	if !indexed {
		return id
	}
	for _, text := range n.Needles {
		var g gram
		for i := range gramLength {
			g = g.push(text[i])
		}
		p.byGram[g] = append(p.byGram[g], needle{text, id})
		p.filter[g.slot()] = true
	}
	return id
}

func matcher(kind op, text string) func(string) bool {
	switch kind {
	case opString:
		return func(s string) bool { return s == text }
	case opSubstring:
		return func(s string) bool { return strings.Contains(s, text) }
	default:
		// parseRegex has parsed the expression, which is all that can fail.
		compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
		return func(s string) bool { return compiled().MatchString(s) }
	}
}

// scan counts the texts that match each indexed pattern.
func (p *patterns) scan(texts []string) []int {
	counts := make([]int, len(p.all))
	tried := make([]int, len(p.all)) // the last text that each was tried on, from 1
	for t, text := range texts {
		for end := p.next(text, 0); end >= 0; end = p.next(text, end-gramLength+1) {
			rest := text[end-gramLength:]
			for _, n := range p.byGram[gram(0).push(rest[0]).push(rest[1]).push(rest[2])] {
				if tried[n.pattern] > t || len(rest) < len(n.text) || !strings.EqualFold(rest[:len(n.text)], n.text) {
					continue
				}
				tried[n.pattern] = t + 1
				if p.all[n.pattern].matches(text) {
					counts[n.pattern]++
				}
			}
		}
	}
	return counts
}

// next returns the end of the first gram from start on that passes the filter, or -1.
func (p *patterns) next(text string, start int) int {
	var g gram
	for i := start; i < len(text); i++ {
		if g = g.push(text[i]); p.filter[g.slot()] && i+1-start >= gramLength {
			return i + 1
		}
	}
	return -1
}

// count is the number of texts that match a pattern which is not indexed.
func (p pattern) count(texts []string) int {
	n := 0
	for _, text := range texts {
		if p.matches(text) {
			n++
		}
	}
	return n
}
