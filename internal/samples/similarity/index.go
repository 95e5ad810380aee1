package similarity

import (
	"encoding/binary"

	"github.com/custody/custody/internal/storage/rowkey"
)

// The index is an LSH forest (Bawa, Condie and Ganesan, 2005). Each tree sorts a tenant's sketches
// by a run of their slots, so that those which agree with a sketch longest lie next to it. A search
// takes a fixed number from either side of the base in each tree: however common a run's first
// slots are, and however many sketches there are, it reads no more.
const (
	depth = 8
	trees = Slots / depth
)

// Leaves returns the tree and the path in it of each place that the sketches have in a tenant's index.
func (s Sketches) Leaves(tenant string) (tree, path []int64) {
	for _, of := range []struct {
		flavour string
		sketch  Sketch
	}{{Byte, s.Byte}, {Opcode, s.Opcode}} {
		if len(of.sketch) != Slots {
			continue
		}
		forest := rowkey.Of(tenant, of.flavour)
		for n := range trees {
			tree = append(tree, int64(binary.BigEndian.Uint64(forest[:]))+int64(n))
			path = append(path, int64(binary.BigEndian.Uint64(of.sketch[n*depth:])))
		}
	}
	return tree, path
}

// Reach returns how many leaves to take from either side in each tree, to find the best
// neighbours up to a limit. The index is not ok for a threshold so low that every sketch must be scored.
func Reach(threshold float64, limit int) (reach int, ok bool) {
	switch {
	case threshold >= 0.5:
		reach = 25
	case threshold >= 0.4:
		reach = 100
	case threshold >= 0.3:
		reach = 400
	default:
		return 0, false
	}
	// Equal sketches lie side by side in every tree, so one side must be able to fill the answer.
	return max(reach, limit), true
}
