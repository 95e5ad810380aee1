// Package watch finds the records of a log that hold what some values cover.
package watch

import (
	"context"
	"time"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/value"
)

// Indicator is a watched value. If it is watched for being live, the rest is of the live indicator that has been known longest.
type Indicator struct {
	value.Value
	ID         string
	TLP        stix.TLP
	KnownSince time.Time
}

// Judge returns, for each of some values that were seen, the watched values that cover it, each once.
type Judge func(ctx context.Context, seen []value.Value) ([][]Indicator, error)

// Set holds the fingerprints of values. It is safe for concurrent use.
type Set struct{}

// List is some values that a sweep looks for. It is safe for concurrent use.
type List struct{}

// NewList keeps the slice.
func NewList(values []value.Value) *List { panic("unwritten") }

// Set returns the values, for a [Matcher].
func (l *List) Set() *Set { panic("unwritten") }

// Judge is the [Judge] that goes by the list alone.
func (l *List) Judge(ctx context.Context, seen []value.Value) ([][]Indicator, error) {
	panic("unwritten")
}

// Matcher reads the records of one segment.
//
//	m := NewMatcher(set, true)
//	for each record {
//		for each string { m.Scan(text) }
//		m.ScanURL(host, path)
//		if m.EndRecord() { candidates = append(candidates, the record's time and bytes) }
//	}
//	matches, err := m.Matches(ctx, judge)
//	filter, err := m.Filter()
type Matcher struct{}

// NewMatcher looks for what the set's values cover. With filtered, it also gathers the segment's filter.
func NewMatcher(set *Set, filtered bool) *Matcher { panic("unwritten") }

// Scan reads one string of the current record, and does not keep it.
func (m *Matcher) Scan(text []byte) { panic("unwritten") }

// ScanURL reads a URL that the current record holds in two fields. It does nothing if either is empty.
func (m *Matcher) ScanURL(host, path []byte) { panic("unwritten") }

// EndRecord reports whether the record is a candidate: one that may match.
func (m *Matcher) EndRecord() bool { panic("unwritten") }

// Match is the records that hold what one watched value covers.
type Match struct {
	Indicator
	// Candidates are those records, each once and in order. The first for which EndRecord held is 0.
	Candidates []int
}

// Matches has the judge confirm the candidates, if there are any. The matches are in the order of their first records.
func (m *Matcher) Matches(ctx context.Context, judge Judge) ([]Match, error) { panic("unwritten") }

// Filter returns the stored form of the filter of all that was scanned.
func (m *Matcher) Filter() ([]byte, error) { panic("unwritten") }

// InFilter returns those of the list's values that may cover something in the segment with this filter. No other does.
func (l *List) InFilter(filter []byte) ([]value.Value, error) { panic("unwritten") }
