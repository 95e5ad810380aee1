package sweep

import (
	"cmp"
	"slices"
	"time"

	"github.com/custody/custody/internal/detection/sighting"
)

// The stores that a sweep searches.
const (
	keptStore = "logs"
	siemStore = "siem"
)

// valuesWithExamples bounds a result: the values that are found after so many have no examples.
const valuesWithExamples = 1000

// result is a sweep's.
type result struct {
	// Complete says that every store was searched whole. Only then has a value that is not listed not been seen.
	Complete bool `json:"complete"`
	// Values is how many were searched for, and ValuesSeen how many were found.
	Values     int        `json:"values"`
	ValuesSeen int        `json:"values_seen"`
	Searched   []searched `json:"searched"`
	// Seen has the most frequent first.
	Seen []seen `json:"seen"`
}

// searched is one store. Its span is that of its records within the sweep's, and null if it has none.
type searched struct {
	Store  string     `json:"store"`
	SIEMID *string    `json:"siem_id"`
	Name   string     `json:"name"`
	From   *time.Time `json:"from"`
	To     *time.Time `json:"to"`
	Error  *string    `json:"error"`
}

// seen is one value. A record that two stores hold counts in each.
type seen struct {
	Value     string     `json:"value"`
	Count     int        `json:"count"`
	FirstSeen *time.Time `json:"first_seen"`
	LastSeen  *time.Time `json:"last_seen"`
	Examples  []string   `json:"examples"`
	// Stores are the names of those that hold it.
	Stores []string `json:"stores"`
}

// store is how the search of one has gone so far.
type store struct {
	kind, id, name string
	span           sighting.Span
	failure        string
}

// fail keeps the first reason.
func (s *store) fail(reason string) { s.failure = cmp.Or(s.failure, reason) }

// tally is a result while it is gathered. The kept logs are its first store.
type tally struct {
	values int
	stores []store
	seen   map[string]*tallied
}

type tallied struct {
	sighting.Sighting
	withExamples bool
	stores       []string
}

func newTally(siems []sighting.SIEM) *tally {
	t := &tally{stores: []store{{kind: keptStore, name: "Kept logs"}}, seen: map[string]*tallied{}}
	for _, siem := range siems {
		t.stores = append(t.stores, store{kind: siemStore, id: siem.ID, name: siem.Name})
	}
	return t
}

func (t *tally) add(from *store, s sighting.Sighting) {
	sum := t.seen[s.Value]
	if sum == nil {
		sum = &tallied{withExamples: len(t.seen) < valuesWithExamples}
		t.seen[s.Value] = sum
	}
	if !sum.withExamples {
		s.Examples = nil
	}
	sum.Add(s)
	if !slices.Contains(sum.stores, from.name) {
		sum.stores = append(sum.stores, from.name)
	}
}

func (t *tally) result() result {
	r := result{Complete: true, Values: t.values, ValuesSeen: len(t.seen)}
	for _, s := range t.stores {
		r.Complete = r.Complete && s.failure == ""
		r.Searched = append(r.Searched, searched{
			Store: s.kind, SIEMID: textOrNull(s.id), Name: s.name,
			From: timeOrNull(s.span.First), To: timeOrNull(s.span.Last), Error: textOrNull(s.failure),
		})
	}
	for text, s := range t.seen {
		r.Seen = append(r.Seen, seen{
			Value: text, Count: s.Count, FirstSeen: timeOrNull(s.First), LastSeen: timeOrNull(s.Last),
			Examples: s.Examples, Stores: s.stores,
		})
	}
	slices.SortFunc(r.Seen, func(a, b seen) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Value, b.Value)) })
	return r
}

func textOrNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func timeOrNull(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC())
}
