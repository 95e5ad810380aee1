package static

import "math"

// entropy is Shannon's, in bits a byte. That of nothing is 0.
func entropy(data []byte) float64 {
	// With one table, a run of equal bytes would make each count wait for the last.
	var counts [4][256]int
	rest := data
	for ; len(rest) >= 4; rest = rest[4:] {
		counts[0][rest[0]]++
		counts[1][rest[1]]++
		counts[2][rest[2]]++
		counts[3][rest[3]]++
	}
	for _, b := range rest {
		counts[0][b]++
	}
	var bits float64
	for b := range 256 {
		if n := counts[0][b] + counts[1][b] + counts[2][b] + counts[3][b]; n > 0 {
			share := float64(n) / float64(len(data))
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
