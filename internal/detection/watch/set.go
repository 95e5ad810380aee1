package watch

import (
	"iter"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gaissmai/bart"

	"github.com/custody/custody/internal/intel/value"
)

// Set holds the keys of some values, and their ranges. The zero Set is empty.
//
// It only grows, so it can be read without a lock while values are added: a reader sees at least those added before it began.
type Set struct {
	keys   atomic.Pointer[table]
	ranges atomic.Pointer[bart.Lite]

	adding sync.Mutex
	count  int
}

// Add keeps nothing of the values but their keys.
func (s *Set) Add(values iter.Seq[value.Value]) {
	s.adding.Lock()
	defer s.adding.Unlock()
	var k keyer
	var ranges *bart.Lite
	for v := range values {
		network, isNetwork := v.Host().Network()
		switch {
		case isNetwork && network.IsSingleIP():
			s.insert(k.address(network.Addr()))
		case isNetwork:
			if ranges == nil {
				ranges = s.copyRanges()
			}
			ranges.Insert(network)
		case sharesKey(v):
			s.insert(k.of(v))
			s.insert(k.whole(v))
		default:
			s.insert(k.of(v))
		}
	}
	if ranges != nil {
		s.ranges.Store(ranges)
	}
}

// sharesKey holds for the kinds whose keys leave much out, such as a URL's query.
func sharesKey(v value.Value) bool { return v.Kind == value.URL || v.Kind == value.Email }

func (s *Set) copyRanges() *bart.Lite {
	if ranges := s.ranges.Load(); ranges != nil {
		return ranges.Clone()
	}
	return new(bart.Lite)
}

// mayCover is false if none of the set's values covers this one.
func (s *Set) mayCover(k *keyer, seen value.Value) bool {
	if network, ok := seen.Host().Network(); ok {
		return s.has(k.address(network.Addr())) || s.inRange(network.Addr())
	}
	return slices.ContainsFunc(seen.Coverers(), func(v value.Value) bool {
		return s.has(k.of(v)) && (!sharesKey(v) || s.has(k.whole(v)))
	})
}

func (s *Set) inRange(address netip.Addr) bool {
	ranges := s.ranges.Load()
	return ranges != nil && ranges.Contains(address)
}

func (s *Set) has(key uint64) bool {
	keys := s.keys.Load()
	if keys == nil {
		return false
	}
	_, found := keys.find(key)
	return found
}

func (s *Set) insert(key uint64) {
	keys := s.keys.Load()
	if keys == nil || 2*s.count >= len(*keys) {
		keys = keys.doubled()
		s.keys.Store(keys)
	}
	if keys.insert(key) {
		s.count++
	}
}

// table is a hash table with linear probing, whose length is a power of two. It is at most half full.
type table []atomic.Uint64

// filled is set in each slot that holds a key.
const filled = 1 << 63

// find returns the slot of a key, or the empty one where it belongs.
func (t table) find(key uint64) (slot *atomic.Uint64, found bool) {
	for at := key; ; at++ {
		slot = &t[at&uint64(len(t)-1)]
		if held := slot.Load(); held == 0 || held == key|filled {
			return slot, held != 0
		}
	}
}

func (t table) insert(key uint64) (isNew bool) {
	slot, found := t.find(key)
	if !found {
		slot.Store(key | filled)
	}
	return !found
}

// doubled leaves the table as it is, for those who are reading it.
func (t *table) doubled() *table {
	if t == nil {
		return new(make(table, 64))
	}
	larger := make(table, 2*len(*t))
	for i := range *t {
		if key := (*t)[i].Load(); key != 0 {
			larger.insert(key)
		}
	}
	return &larger
}
