// Package watch finds the records of a log that hold what some watched values cover.
//
// It works in three stages, each far rarer than the one before:
//
//  1. A scanner takes a key from whatever in a string could be a value, and tries it against a [Set].
//     It may take too much, but never too little, and allocates nothing for ordinary text.
//  2. A string with a key in the set is read by package value, which alone says what its values are.
//  3. A [Judge] says which watched values cover those.
//
// So no match rests on a fingerprint, and a set may hold more than is watched.
// The keys of a segment make its filter, by which a later search passes the segment over.
package watch

import (
	"context"
	"iter"
	"strings"
	"time"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/value"
)

// Indicator is a watched value. If it is watched for being live, the rest is of its live indicator that has been known longest.
type Indicator struct {
	value.Value
	ID         string
	TLP        stix.TLP
	KnownSince time.Time
}

// Judge returns, for each of some values that were seen, the watched values that cover it, each once.
type Judge func(ctx context.Context, seen []value.Value) ([][]Indicator, error)

// valuesOf yields the values of one string of a record, some of them twice.
//
// A string that is one value counts by its form alone, so that a query for bad.zip is no file name. Any string is prose too.
func valuesOf(text string) iter.Seq[value.Value] {
	return func(yield func(value.Value) bool) {
		if whole := value.Parse(text); whole.Kind != "" && !yield(whole) {
			return
		}
		for found := range value.Find(text) {
			if !yield(found.Value) {
				return
			}
			// A firewall writes an address with its port, and an interface with its mask, in the form of a range.
			if network, ok := found.Prefix(); ok {
				spelling, _, _ := strings.Cut(text[found.Start:found.End], "/")
				address := value.Parse(spelling)
				if address.Kind == value.IP && address.Text != network.Addr().String() && !yield(address) {
					return
				}
			}
		}
	}
}
