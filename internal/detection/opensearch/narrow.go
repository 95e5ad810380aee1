package opensearch

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/idna"

	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/platform/truncate"
)

// These keep a query within a cluster's default limits.
const (
	maxClauses   = 300
	maxPattern   = 1000
	maxNeedle    = 200
	maxAddresses = 50_000
	maxRanges    = 100
)

// clause is a part of a query, and how much of the limit on clauses it takes.
// A long pattern is slow to compile, so it counts for many.
type clause struct {
	query  object
	weight int
}

// narrow yields queries that between them find every record in which a searchable field holds something covered.
func (m *mappings) narrow(values []value.Value) iter.Seq[object] {
	return func(yield func(object) bool) {
		var should []object
		weight := 0
		for c := range m.clauses(values) {
			if weight += c.weight; weight > maxClauses {
				if !yield(anyOf(should...)) {
					return
				}
				should, weight = nil, c.weight
			}
			should = append(should, c.query)
		}
		if should != nil {
			yield(anyOf(should...))
		}
	}
}

func anyOf(queries ...object) object {
	return object{"bool": object{"should": queries, "minimum_should_match": 1}}
}

func allOf(queries ...object) object { return object{"bool": object{"filter": queries}} }

func inIndexes(names []string) object { return object{"terms": object{"_index": names}} }

func (m *mappings) clauses(values []value.Value) iter.Seq[clause] {
	var needles, pieces, singles, ranges []string
	for _, v := range values {
		for _, needle := range needlesOf(v) {
			needles, pieces = append(needles, needle), append(pieces, pieceOf(needle))
		}
		if network, ok := v.Host().Network(); ok && network.IsSingleIP() {
			singles = append(singles, network.Addr().String())
		} else if ok {
			ranges = append(ranges, network.String())
		}
	}
	patterns := map[indexing][]string{whole: patternsOf(needles), words: patternsOf(pieces)}
	return func(yield func(clause) bool) {
		for _, f := range slices.SortedFunc(maps.Keys(m.fields), func(a, b field) int {
			return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.as, b.as))
		}) {
			var found []clause
			for _, pattern := range patterns[f.as] {
				settings := object{"value": pattern, "case_insensitive": true, "max_determinized_states": 100_000}
				found = append(found, clause{object{"regexp": object{f.name: settings}}, 1 + len(pattern)/25})
			}
			if f.as == addresses {
				for some := range slices.Chunk(singles, maxAddresses) {
					found = append(found, clause{object{"terms": object{f.name: some}}, 1 + len(some)/500})
				}
				for some := range slices.Chunk(ranges, maxRanges) {
					found = append(found, clause{object{"terms": object{f.name: some}}, len(some)})
				}
			}
			for _, c := range found {
				if c.query = m.only(f, c.query); !yield(c) {
					return
				}
			}
		}
	}
}

// only keeps a query from the indexes that map the field's name otherwise, in which it would fail.
func (m *mappings) only(f field, query object) object {
	if len(m.fields[f]) == m.names[f.name] {
		return query
	}
	return allOf(inIndexes(m.fields[f]), query)
}

// needlesOf returns texts of which a string holds one, in some letter case, if it holds anything that v covers.
func needlesOf(v value.Value) []string {
	if v.Kind == value.URL {
		v = v.Host() // its path may be in another field
	}
	if network, ok := v.Network(); ok {
		return []string{needleOfNetwork(network)}
	}
	needles := []string{truncate.Bytes(v.Text, maxNeedle)}
	if strings.Contains(v.Text, "xn--") {
		if spelt, err := idna.ToUnicode(v.Host().Text); err == nil {
			needles = append(needles, truncate.Bytes(spelt, maxNeedle))
		}
	}
	return needles
}

// needleOfNetwork is the octets that all of a range's addresses share. Of IPv6, which has many spellings, it is one group.
func needleOfNetwork(network netip.Prefix) (needle string) {
	if network.Addr().Is4() {
		return strings.Join(strings.Split(network.Addr().String(), ".")[:network.Bits()/8], ".")
	}
	bytes := network.Addr().As16()
	for i := range network.Bits() / 16 {
		// Of two as long, the later is the rarer.
		if group := int(bytes[2*i])<<8 | int(bytes[2*i+1]); group != 0 && len(fmt.Sprintf("%x", group)) >= len(needle) {
			needle = fmt.Sprintf("%x", group)
		}
	}
	return needle
}

// pieceOf returns the longest part of a needle that the standard analyser leaves within one word, whatever stands
// around it. A dot joins two letters or two digits. The last label alone is in too many records to be the choice.
func pieceOf(needle string) string {
	runes := []rune(strings.ToLower(needle))
	both := func(is func(rune) bool, i int) bool {
		return i > 0 && i+1 < len(runes) && is(runes[i-1]) && is(runes[i+1])
	}
	isLetter := func(r rune) bool { return unicode.IsLetter(r) && !value.IsUnspaced(r) }
	for i, r := range runes {
		if !isLetter(r) && !unicode.IsDigit(r) && (r != '.' || !both(isLetter, i) && !both(unicode.IsDigit, i)) {
			runes[i] = ' '
		}
	}
	pieces := strings.Fields(string(runes))
	longest := func(a, b string) int { return len(a) - len(b) }
	switch last := len(pieces) - 1; {
	case last < 0:
		return ""
	case last > 0 && strings.HasSuffix(needle, "."+pieces[last]) && !strings.Contains(pieces[last], "."):
		return slices.MaxFunc(pieces[:last], longest)
	}
	return slices.MaxFunc(pieces, longest)
}

// patternsOf returns Lucene's regular expressions for the terms that hold one of the texts.
func patternsOf(texts []string) (patterns []string) {
	const before, after = ".*(", ").*"
	slices.Sort(texts)
	if len(texts) > 0 && texts[0] == "" {
		return []string{".*"}
	}
	var choices strings.Builder
	for _, text := range slices.Compact(texts) {
		choice := escape(text)
		if len(before)+choices.Len()+len("|")+len(choice)+len(after) > maxPattern {
			patterns = append(patterns, before+choices.String()+after)
			choices.Reset()
		}
		if choices.Len() > 0 {
			choices.WriteString("|")
		}
		choices.WriteString(choice)
	}
	if choices.Len() > 0 {
		patterns = append(patterns, before+choices.String()+after)
	}
	return patterns
}

func escape(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		if r <= unicode.MaxASCII && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}
