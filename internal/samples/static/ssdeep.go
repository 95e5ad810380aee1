package static

import (
	"fmt"
	"math/bits"
)

// An ssdeep hash cuts a file wherever a rolling hash of the last seven bytes is one short of a multiple of the
// block size, and spells each piece as a letter: for one block size, then for twice that. Block sizes are 3<<level.
//
// With the whole file at hand, the cuts can be found first, and only the two chosen levels hashed.
const (
	ssdeepWindow  = 7
	ssdeepLetters = 64
	ssdeepLevels  = 32
)

// cuts are the places where one level cuts the file: the first few, and the last.
type cuts struct {
	first []int
	last  int
}

// ssdeep equals the hash that the ssdeep program prints.
func ssdeep(data []byte) string {
	level := 0
	for uint64(3*ssdeepLetters)<<level < uint64(len(data)) {
		level++
	}
	levels, openEnded := findCuts(data, level)
	for level > 0 && len(levels[level].first) < ssdeepLetters/2 {
		level--
	}
	return fmt.Sprintf("%d:%s:%s", uint64(3)<<level,
		levels[level].letters(data, ssdeepLetters, openEnded), levels[level+1].letters(data, ssdeepLetters/2, openEnded))
}

// findCuts is complete for the levels that can still be chosen, given that none above highest is.
// The end of the file closes a last piece unless the rolling hash is zero there.
func findCuts(data []byte, highest int) (levels [ssdeepLevels]cuts, openEnded bool) {
	var sum, weighted, shifted, mask uint32
	lowest := 0
	for i, b := range data {
		weighted += ssdeepWindow*uint32(b) - sum
		sum += uint32(b)
		if i >= ssdeepWindow {
			sum -= uint32(data[i-ssdeepWindow])
		}
		shifted = shifted<<5 ^ uint32(b)

		next := sum + weighted + shifted + 1
		if next&mask != 0 || next%3 != 0 || next == 0 {
			continue
		}
		for level := lowest; level <= bits.TrailingZeros32(next); level++ {
			c := &levels[level]
			c.last = i + 1
			if len(c.first) < ssdeepLetters {
				c.first = append(c.first, c.last)
			}
		}
		if lowest < highest && len(levels[lowest+1].first) >= ssdeepLetters/2 {
			lowest++
			mask = 1<<lowest - 1
		}
	}
	return levels, sum+weighted+shifted != 0
}

// letters returns at most limit letters. The last stands for all the pieces that there is no room for.
func (c cuts) letters(data []byte, limit int, openEnded bool) []byte {
	var letters []byte
	start := 0
	for _, end := range c.first[:min(len(c.first), limit-1)] {
		letters = append(letters, pieceLetter(data[start:end]))
		start = end
	}
	if openEnded {
		return append(letters, pieceLetter(data[start:]))
	}
	if c.last > start {
		return append(letters, pieceLetter(data[start:c.last]))
	}
	return letters
}

// pieceLetter is FNV-1 from ssdeep's own start value, of which only the low six bits count.
func pieceLetter(piece []byte) byte {
	const (
		alphabet     = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
		start, prime = 0x28021967 % 64, 0x01000193 % 64
	)
	hash := uint32(start)
	for _, b := range piece {
		hash = hash*prime ^ uint32(b)
	}
	return alphabet[hash%64]
}
