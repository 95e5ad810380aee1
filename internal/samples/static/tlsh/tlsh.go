// Package tlsh computes TLSH, the digest by which similar files are close.
//
// The digest is the reference's default: 128 buckets, a checksum of one byte
// and the prefix T1.
package tlsh

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
)

const (
	buckets   = 128
	window    = 5
	minLength = 50
	maxLength = 4_224_281_216
)

// Sum returns the digest of data, or "" if it has none: under 50 bytes, near
// 4 GiB, or so uniform that half of the buckets stay empty.
func Sum(data []byte) string {
	if len(data) < minLength || uint64(len(data)) > maxLength {
		return ""
	}
	counts, checksum := tally(data)
	sorted := counts
	slices.Sort(sorted[:])
	q1, q2, q3 := sorted[buckets/4-1], sorted[buckets/2-1], sorted[3*buckets/4-1]
	if q2 == 0 {
		return ""
	}

	// The header's bytes are written low half first, and the body last bucket first.
	digest := [3 + buckets/4]byte{
		bits.RotateLeft8(checksum, 4),
		bits.RotateLeft8(lengthCode(len(data)), 4),
		ratio(q1, q3)<<4 | ratio(q2, q3),
	}
	for i, n := range counts {
		var quartile byte
		switch {
		case n > q3:
			quartile = 3
		case n > q2:
			quartile = 2
		case n > q1:
			quartile = 1
		}
		digest[len(digest)-1-i/4] |= quartile << (i % 4 * 2)
	}
	return fmt.Sprintf("T1%X", digest)
}

// tally counts the Pearson hashes of six triplets of every window of data.
//
// A hash is three look-ups, of which the loop pays for one. The first depends
// only on the newest byte, so one load serves every salt. The last is a
// permutation, so it is applied to the totals. Each triplet has counters of its
// own, which keeps the increments from waiting for each other.
func tally(data []byte) (counts [buckets]uint32, checksum byte) {
	var salted [256][8]byte
	for b := range salted {
		for i, salt := range [...]byte{2, 3, 5, 7, 11, 13, 0} {
			salted[b][i] = pearson[pearson[salt]^byte(b)]
		}
	}
	var seen [6][256]uint32
	p := pearson
	b1, b2, b3, b4 := data[3], data[2], data[1], data[0]
	for _, b0 := range data[window-1:] {
		s := &salted[b0]
		seen[0][p[s[0]^b1]^b2]++
		seen[1][p[s[1]^b1]^b3]++
		seen[2][p[s[2]^b2]^b3]++
		seen[3][p[s[3]^b2]^b4]++
		seen[4][p[s[4]^b1]^b4]++
		seen[5][p[s[5]^b3]^b4]++
		checksum = p[p[s[6]^b1]^checksum]
		b1, b2, b3, b4 = b0, b1, b2, b3
	}
	for i, bucket := range pearson {
		if bucket < buckets {
			for triplet := range seen {
				counts[bucket] += seen[triplet][i]
			}
		}
	}
	return counts, checksum
}

// lengthCode is the length on the reference's logarithmic scale, whose steps
// fall where a single-precision logarithm puts them.
func lengthCode(n int) byte {
	log := float64(float32(math.Log(float64(float32(n)))))
	switch {
	case n <= 656:
		return byte(log / 0.4054651)
	case n <= 3199:
		return byte(log/0.26236426 - 8.72777)
	default:
		return byte(log/0.095310180 - 62.5472)
	}
}

// ratio is a percentage modulo 16, rounded as the reference rounds it.
func ratio(q, q3 uint32) byte {
	return byte(float32(uint64(q)*100)/float32(q3)) % 16
}
