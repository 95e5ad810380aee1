package watch

import (
	"context"
	"slices"
	"strings"
	"unsafe"

	"github.com/custody/custody/internal/intel/value"
)

const (
	// judgedAtOnce is how many values a judge is given in one call.
	judgedAtOnce = 10_000
	// These bound the strings whose values a matcher remembers.
	rememberedStrings, rememberedLength = 4096, 512
)

// matcher is given the strings of one segment, record by record, and then has them all judged at once.
type matcher struct {
	// seen are the distinct values that the set may cover, and places says where each is among them.
	seen   []value.Value
	places map[value.Value]int32
	// remembered holds the places of the values of strings that were read the slow way.
	remembered map[string][]int32
	// held are the places of each candidate's values, and ends says where each candidate's end.
	held, ends []int32
	// closed is where the current record's begin.
	closed  int
	url     []byte
	scanner scanner
}

// newMatcher looks for what the set's values cover. With filtered, it also gathers the segment's filter.
func newMatcher(set *Set, filtered bool) *matcher {
	m := &matcher{places: map[value.Value]int32{}, remembered: map[string][]int32{}}
	m.scanner.set = set
	if filtered {
		m.scanner.gathered = new(gathered)
	}
	return m
}

// scan reads one string of the current record, and does not keep it.
func (m *matcher) scan(text []byte) {
	if len(text) < len("::") || !m.scanner.mayMatch(borrow(text)) {
		return
	}
	if places, ok := m.remembered[string(text)]; ok {
		m.held = append(m.held, places...)
		return
	}
	start, kept := len(m.held), string(text)
	for v := range valuesOf(kept) {
		m.hold(v)
	}
	if len(text) <= rememberedLength && len(m.remembered) < rememberedStrings {
		m.remembered[kept] = slices.Clone(m.held[start:])
	}
}

// borrow is a string over the bytes, for a callee that keeps no part of it.
func borrow(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

func (m *matcher) hold(v value.Value) {
	place, known := m.places[v]
	if !known {
		if !m.scanner.set.mayCover(&m.scanner.keyer, v) {
			return
		}
		v.Text = strings.Clone(v.Text) // or it would keep its whole string
		place = int32(len(m.seen))
		m.places[v] = place
		m.seen = append(m.seen, v)
	}
	m.held = append(m.held, place)
}

// endRecord reports whether the record is a candidate: one that may match.
func (m *matcher) endRecord() bool {
	if len(m.held) == m.closed {
		return false
	}
	m.closed = len(m.held)
	m.ends = append(m.ends, int32(m.closed))
	return true
}

// match is the records that hold what one watched value covers.
type match struct {
	Indicator
	// candidates are those records, each once and in order. The first for which endRecord held is 0.
	candidates []int
}

// matches has the judge confirm the candidates, if there are any. The matches are in the order of their first records.
func (m *matcher) matches(ctx context.Context, judge Judge) ([]match, error) {
	covering := make([][]Indicator, 0, len(m.seen))
	for seen := range slices.Chunk(m.seen, judgedAtOnce) {
		judged, err := judge(ctx, seen)
		if err != nil {
			return nil, err
		}
		covering = append(covering, judged...)
	}
	var matches []match
	byValue := map[value.Value]int{}
	start := int32(0)
	for candidate, end := range m.ends {
		for _, place := range m.held[start:end] {
			for _, indicator := range covering[place] {
				i, known := byValue[indicator.Value]
				if !known {
					i = len(matches)
					byValue[indicator.Value] = i
					matches = append(matches, match{Indicator: indicator})
				}
				if have := matches[i].candidates; !known || have[len(have)-1] != candidate {
					matches[i].candidates = append(have, candidate)
				}
			}
		}
		start = end
	}
	return matches, nil
}

// filter returns the stored form of the filter of all that was scanned, or nil if the matcher was to gather none.
func (m *matcher) filter() ([]byte, error) {
	if m.scanner.gathered == nil {
		return nil, nil
	}
	return m.scanner.gathered.encode()
}
