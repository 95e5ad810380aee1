package watch

import (
	"context"
	"net/netip"
	"slices"
	"sync"

	"github.com/custody/custody/internal/intel/value"
)

// List is some distinct values that a search of kept logs looks for. It is safe for concurrent use.
//
// What it needs to match records is made on first use, since most searches open no segment.
type List struct {
	values []value.Value
	// Each value is in one of these. The networks are in the order of their first addresses.
	keys     []listed[uint64]
	networks []listed[netip.Prefix]

	set   func() *Set
	index func() listIndex
}

// listed is what a filter is asked for the value at a place.
type listed[T any] struct {
	question T
	place    int32
}

// NewList keeps the slice.
func NewList(values []value.Value) *List {
	l := &List{values: values}
	var k keyer
	for i, v := range values {
		if network, ok := v.Host().Network(); ok {
			l.networks = append(l.networks, listed[netip.Prefix]{network, int32(i)})
		} else {
			l.keys = append(l.keys, listed[uint64]{k.of(v), int32(i)})
		}
	}
	slices.SortFunc(l.networks, func(a, b listed[netip.Prefix]) int { return a.question.Addr().Compare(b.question.Addr()) })
	l.index = sync.OnceValue(func() listIndex { return newListIndex(values) })
	l.set = sync.OnceValue(func() *Set {
		set := new(Set)
		set.Add(slices.Values(values))
		return set
	})
	return l
}

// Set returns the values, for a [Pass].
func (l *List) Set() *Set { return l.set() }

// InFilter returns those of the list's values that may cover something in the segment with this filter. No other does.
func (l *List) InFilter(stored []byte) ([]value.Value, error) {
	var places []int32
	// The addresses come in order, so a network holds one only if it holds the first that is not below it.
	networks := l.networks
	keys, err := readFilter(stored, func(address netip.Addr) {
		for ; len(networks) > 0 && !address.Less(networks[0].question.Addr()); networks = networks[1:] {
			if networks[0].question.Contains(address) {
				places = append(places, networks[0].place)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	for _, key := range l.keys {
		if keys != nil && keys.Contains(key.question) {
			places = append(places, key.place)
		}
	}
	slices.Sort(places)
	var found []value.Value
	for _, place := range places {
		found = append(found, l.values[place])
	}
	return found, nil
}

// Judge is the [Judge] that goes by the list alone.
func (l *List) Judge(_ context.Context, seen []value.Value) ([][]Indicator, error) {
	var k keyer
	index, covering := l.index(), make([][]Indicator, len(seen))
	for i, v := range seen {
		for _, place := range index.near(&k, v) {
			if l.values[place].Covers(v) {
				covering[i] = append(covering[i], Indicator{Value: l.values[place]})
			}
		}
	}
	return covering, nil
}

// listIndex holds the places of a list's values.
type listIndex struct {
	byKey   map[uint64][]int32
	byRange map[netip.Prefix]int32
	// lengths are those of the ranges, each once.
	lengths []int
}

func newListIndex(values []value.Value) listIndex {
	var k keyer
	index := listIndex{byKey: make(map[uint64][]int32, len(values)), byRange: map[netip.Prefix]int32{}}
	for i, v := range values {
		network, isRange := v.Prefix()
		if !isRange {
			key := k.whole(v)
			index.byKey[key] = append(index.byKey[key], int32(i))
			continue
		}
		index.byRange[network] = int32(i)
		if !slices.Contains(index.lengths, network.Bits()) {
			index.lengths = append(index.lengths, network.Bits())
		}
	}
	return index
}

// near returns the places of the values that may cover one.
func (x listIndex) near(k *keyer, seen value.Value) (places []int32) {
	for _, coverer := range seen.Coverers() {
		places = append(places, x.byKey[k.whole(coverer)]...)
	}
	if network, ok := seen.Host().Network(); ok {
		for _, length := range x.lengths {
			if place, ok := x.byRange[netip.PrefixFrom(network.Addr(), length).Masked()]; ok {
				places = append(places, place)
			}
		}
	}
	return places
}
