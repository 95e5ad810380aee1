package sigma

import (
	"iter"
	"math/bits"
	"slices"
)

// bitset is a set of positions. Sets that are combined have the same length.
type bitset []uint64

func newBitset(size int) bitset { return make(bitset, (size+63)/64) }

func (b bitset) has(i int) bool { return b[i>>6]&(1<<(i&63)) != 0 }
func (b bitset) set(i int)      { b[i>>6] |= 1 << (i & 63) }
func (b bitset) unset(i int)    { b[i>>6] &^= 1 << (i & 63) }
func (b bitset) clone() bitset  { return slices.Clone(b) }

func (b bitset) empty() bool {
	return !slices.ContainsFunc(b, func(word uint64) bool { return word != 0 })
}

// fill sets every position of a set that was made for that size.
func (b bitset) fill(size int) {
	for i := range b {
		b[i] = ^uint64(0)
	}
	if rest := size & 63; rest > 0 {
		b[len(b)-1] = 1<<rest - 1
	}
}

// intersect intersects in place.
func (b bitset) intersect(other bitset) bitset {
	for i, word := range other {
		b[i] &= word
	}
	return b
}

// subtract subtracts in place.
func (b bitset) subtract(other bitset) bitset {
	for i, word := range other {
		b[i] &^= word
	}
	return b
}

// all yields the positions in rising order.
func (b bitset) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range b {
			for ; word != 0; word &= word - 1 {
				if !yield(i<<6 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// first returns the lowest position, or -1.
func (b bitset) first() int {
	for i := range b.all() {
		return i
	}
	return -1
}
