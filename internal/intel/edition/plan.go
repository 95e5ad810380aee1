package edition

import (
	"cmp"
	"slices"

	"github.com/custody/custody/internal/intel/stix"
)

// Plan says what is to be done with a body that has been compared. It is stored, as JSON. The zero plan decides every entry.
type Plan struct {
	// PassOver are the entries that get no decision, and Outdated those that are rejected for a newer version of their part.
	PassOver Runs `json:"pass_over,omitempty"`
	Outdated Runs `json:"outdated,omitempty"`
	// Fingerprints gives the last of an object's several entries the sum of them all.
	Fingerprints map[int]int64 `json:"fingerprints,omitempty"`
	// Withdraw holds the ids that leave each list, by its part.
	Withdraw map[string][]string `json:"withdraw,omitempty"`
}

// IsZero reports whether the plan says nothing.
func (p Plan) IsZero() bool {
	return len(p.PassOver)+len(p.Outdated)+len(p.Fingerprints)+len(p.Withdraw) == 0
}

// Next returns the index of the entry to decide after so many decisions.
func (p Plan) Next(decided int) int {
	for _, run := range p.PassOver {
		if run[0] > decided {
			break
		}
		decided += run[1] - run[0] + 1
	}
	return decided
}

// Made returns an entry that is not passed over, as it is to be decided.
func (p Plan) Made(e stix.Entry) stix.Entry {
	e = Listable(e.Made())
	if e.Object != nil && p.Outdated.Has(e.Index) {
		e.Object = nil
		e.Rejection = &stix.Rejection{Code: "outdated", Message: "a newer version of this event has come, and that one stands"}
	}
	e.Fingerprint = cmp.Or(p.Fingerprints[e.Index], e.Fingerprint)
	return e
}

func (p *Plan) setFingerprint(index int, sum int64) {
	if p.Fingerprints == nil {
		p.Fingerprints = map[int]int64{}
	}
	p.Fingerprints[index] = sum
}

// Runs is a set of indexes, as the first and the last of each run, in order.
type Runs [][2]int

// Has reports whether an index is in the set.
func (r Runs) Has(index int) bool {
	at, _ := slices.BinarySearchFunc(r, index, func(run [2]int, index int) int { return cmp.Compare(run[1], index) })
	return at < len(r) && r[at][0] <= index
}

// Len is the number of indexes.
func (r Runs) Len() (n int) {
	for _, run := range r {
		n += run[1] - run[0] + 1
	}
	return n
}

// add takes an index above all the others.
func (r *Runs) add(index int) {
	if last := len(*r) - 1; last >= 0 && (*r)[last][1] == index-1 {
		(*r)[last][1] = index
	} else {
		*r = append(*r, [2]int{index, index})
	}
}
