// Package sighting is what a sweep asks of a store of logs, and what the store answers.
package sighting

import (
	"context"
	"time"

	"github.com/custody/custody/internal/intel/value"
)

// MaxExamples is how many records a sighting holds.
const MaxExamples = 10

// Question asks for the records that hold anything which one of the values covers.
type Question struct {
	// Values are distinct, and each has a kind.
	Values []value.Value
	// Since and Until bound the records' own times, inclusively. A zero time is no bound.
	Since, Until time.Time
}

// Answer is what one store holds of a question.
type Answer struct {
	// Span is that of the records which were searched, whether or not they matched.
	Span
	Seen []Sighting
}

// Sighting is the records that hold one value.
type Sighting struct {
	// Value is the text of the value that was asked for.
	Value string
	// Count is of records, so one that holds the value twice counts once.
	Count int
	Span
	// Examples are up to [MaxExamples] of them, each valid UTF-8 and cut at 2 KiB.
	Examples []string
}

// Span is the first and the last time of some records. It is zero if there are none, or they have no times.
type Span struct{ First, Last time.Time }

// Widen makes the span take in another.
func (s *Span) Widen(other Span) {
	if !other.First.IsZero() && (s.First.IsZero() || other.First.Before(s.First)) {
		s.First = other.First
	}
	if !other.Last.IsZero() && (s.Last.IsZero() || other.Last.After(s.Last)) {
		s.Last = other.Last
	}
}

// Within returns the part of the span that lies within some bounds, if there is one. A zero time there is no bound.
func (s Span) Within(bounds Span) (_ Span, ok bool) {
	if !bounds.First.IsZero() && bounds.First.After(s.First) {
		s.First = bounds.First
	}
	if !bounds.Last.IsZero() && bounds.Last.Before(s.Last) {
		s.Last = bounds.Last
	}
	return s, !s.First.After(s.Last)
}

// Add counts further records of the same value.
func (s *Sighting) Add(other Sighting) {
	s.Count += other.Count
	s.Widen(other.Span)
	s.Examples = append(s.Examples, other.Examples[:min(len(other.Examples), MaxExamples-len(s.Examples))]...)
}

// SIEM is a store of logs outside Custody.
type SIEM struct {
	ID, Name string
	// Search returns an error unless every record was searched for every value, and with it what was found all the same.
	// A user reads the error's [fault.Message]. A sweep of very many values calls it once for each 100,000.
	Search func(ctx context.Context, q Question) (Answer, error)
}
