package watch

import (
	"context"
	"time"

	"github.com/custody/custody/internal/detection/logs"
	"github.com/custody/custody/internal/detection/sighting"
)

// Pass is one reading of a segment's records.
type Pass struct {
	Set   *Set
	Judge Judge
	// Filtered asks for the segment's filter.
	Filtered bool
	// Arrived is the time of the records that have none.
	Arrived time.Time
	// TimeField, if set, comes before the usual fields of a time.
	TimeField string
	// Wanted, if set, chooses the records to read, by their times.
	Wanted func(time.Time) bool
}

// Found is what a pass found in a segment.
type Found struct {
	// Records counts those that were read, and Span is that of their times.
	Records int
	sighting.Span
	// WithoutSource counts those of them whose logsource is not known.
	WithoutSource int
	Seen          []Seen
	Filter        []byte
}

// Seen is the records that hold what one watched value covers.
type Seen struct {
	Indicator Indicator
	sighting.Sighting
}

// candidate is a record that may match.
type candidate struct {
	raw []byte
	at  time.Time
}

// Run reads the records that are left in a reader, which then knows those that it skipped.
func (p Pass) Run(ctx context.Context, records *logs.Reader) (found Found, err error) {
	m := newMatcher(p.Set, p.Filtered)
	var candidates []candidate
	for record := records.Next(); record != nil; record = records.Next() {
		at, own := record.TimeIn(p.TimeField)
		if !own {
			at = p.Arrived
		}
		if p.Wanted != nil && !p.Wanted(at) {
			continue
		}
		found.Records++
		found.Widen(sighting.Span{First: at, Last: at})
		if record.Source() == (logs.Source{}) {
			found.WithoutSource++
		}
		if scanRecord(m, record) {
			candidates = append(candidates, candidate{record.Raw, at})
		}
	}
	matches, err := m.matches(ctx, p.Judge)
	if err != nil {
		return Found{}, err
	}
	for _, match := range matches {
		found.Seen = append(found.Seen, seenIn(match, candidates))
	}
	if p.Filtered {
		found.Filter, err = m.filter()
	}
	return found, err
}

func scanRecord(m *matcher, record *logs.Record) (mayMatch bool) {
	for text := range record.Strings() {
		m.scan(text)
	}
	m.scanSplitURLs(record)
	return m.endRecord()
}

func seenIn(match match, candidates []candidate) Seen {
	seen := Seen{Indicator: match.Indicator, Sighting: sighting.Sighting{Value: match.Text, Count: len(match.candidates)}}
	for _, n := range match.candidates {
		record := candidates[n]
		seen.Widen(sighting.Span{First: record.at, Last: record.at})
		if len(seen.Examples) < sighting.MaxExamples {
			seen.Examples = append(seen.Examples, (&logs.Record{Raw: record.raw}).Example())
		}
	}
	return seen
}
