// Package similarity estimates how alike two samples are, as the Jaccard index of their
// sets of 3-byte or 3-mnemonic sequences.
//
// Sketches are stored in events for ever: the same input gives the same sketch on every
// platform and in every release. docs/similarity.md defines the format.
package similarity

import (
	"bytes"
	"math"
)

const (
	// Slots is the length of a sketch.
	Slots = 256
	// NearDuplicate is the score from which two samples are variants of each other.
	NearDuplicate = 0.85
)

// Sketch is a one-permutation MinHash with one byte to a slot. It is nil when there is nothing to sketch.
type Sketch []byte

// Sketches are those of one sample.
type Sketches struct{ Byte, Opcode Sketch }

// OfBytes sketches the set of 3-byte sequences in the data. It is nil if there are none, or nearly all.
func OfBytes(data []byte) Sketch {
	if len(data) < 3 || saturated(data) {
		return nil
	}
	m := newMinima()
	gram := uint64(data[0])<<8 | uint64(data[1])
	for _, b := range data[2:] {
		gram = gram<<8 | uint64(b)
		m.add(gram & 0xffffff)
	}
	return m.sketch()
}

// saturated reports whether the data has more than 7 in 8 of all 3-byte sequences, as 34 MiB
// of anything compressed does. All such files would be near duplicates of each other.
func saturated(data []byte) bool {
	const possible, most = 1 << 24, 1 << 24 / 8 * 7
	if len(data) <= most {
		return false
	}
	seen, distinct := make([]uint64, possible/64), 0
	gram := uint32(data[0])<<8 | uint32(data[1])
	for _, b := range data[2:] {
		gram = (gram<<8 | uint32(b)) % possible
		distinct += int(^seen[gram/64] >> (gram % 64) & 1)
		seen[gram/64] |= 1 << (gram % 64)
		if distinct > most {
			return true
		}
	}
	return false
}

// Estimate returns the Jaccard index of the sets behind two sketches, with a standard
// error of about 0.03 at most. It is 0 if either is missing.
func Estimate(a, b Sketch) float64 {
	if len(a) != Slots || len(b) != Slots {
		return 0
	}
	var difference [Slots]byte
	for i := range difference {
		difference[i] = a[i] ^ b[i]
	}
	// Of 256 slots that hold different elements, one agrees by chance.
	agreeing := bytes.Count(difference[:], []byte{0})
	return float64(max(agreeing-1, 0)) / (Slots - 1)
}

// minima holds, for each value of a hash's top byte, the least hash seen with it.
type minima [Slots]uint64

const emptySlot = math.MaxUint64

func newMinima() *minima {
	var m minima
	for i := range m {
		m[i] = emptySlot
	}
	return &m
}

func (m *minima) add(element uint64) {
	if h := mix(element); h < m[h>>56] {
		m[h>>56] = h
	}
}

func (m *minima) filled() (n int) {
	for _, h := range m {
		if h != emptySlot {
			n++
		}
	}
	return n
}

// sketch needs one filled slot. A vacant slot borrows from the first filled one in a
// sequence that depends on its position alone, so that it agrees between two sets as often
// as any other (Shrivastava, "Optimal Densification for Fast and Accurate Minwise Hashing").
func (m *minima) sketch() Sketch {
	s := make(Sketch, Slots)
	for i, h := range m {
		for attempt := uint64(0); h == emptySlot; attempt++ {
			h = m[mix(uint64(i)<<32|attempt)>>56]
		}
		// With the position mixed in, slots that borrow one element agree by chance independently.
		s[i] = byte(mix(h + uint64(i)))
	}
	return s
}

// mix is one step of SplitMix64.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
