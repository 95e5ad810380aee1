// Package sketchtest makes up sketches that resemble each other as those of real programs do,
// for tests and benchmarks that need more programs than a machine has.
package sketchtest

import (
	"math/rand/v2"
	"slices"

	"github.com/custody/custody/internal/samples/similarity"
)

// Program returns sketches that score from 0.1 to 0.3 against most others that it returns.
//
// As in real programs, the likeness comes from sequences that many share: each slot has a common
// value, some slots far more often than others, and some programs are more ordinary than others.
func Program(random *rand.Rand) similarity.Sketches {
	ordinary := 0.55 + 0.4*random.Float64()
	sketch := func(vocabulary int) similarity.Sketch {
		s := make(similarity.Sketch, similarity.Slots)
		popularity := rand.New(rand.NewPCG(uint64(vocabulary), 0))
		for i := range s {
			if random.Float64() >= ordinary*popularity.Float64() {
				s[i] = byte(1 + random.IntN(vocabulary))
			}
		}
		return s
	}
	return similarity.Sketches{Byte: sketch(255), Opcode: sketch(16)}
}

// Variant returns a sketch whose score against the original is the least possible from score up.
func Variant(random *rand.Rand, original similarity.Sketch, score float64) similarity.Sketch {
	s := slices.Clone(original)
	for _, i := range random.Perm(len(s))[:int((1-score)*(similarity.Slots-1))] {
		s[i] += byte(1 + random.IntN(255))
	}
	return s
}
