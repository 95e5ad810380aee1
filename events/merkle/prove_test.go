package merkle_test

import (
	"slices"
	"strconv"
	"testing"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/custody/custody/events/merkle"
)

// keptTree answers as the read models do, which give what there is of a block that is not full.
type keptTree struct {
	leaves []byte
	nodes  map[[2]int64]merkle.Hash
	reads  int
}

func keptTreeOf(leaves int) *keptTree {
	kept := &keptTree{nodes: map[[2]int64]merkle.Hash{}}
	var frontier merkle.Frontier
	for i := range leaves {
		leaf := tlog.RecordHash([]byte(strconv.Itoa(i)))
		kept.leaves = append(kept.leaves, leaf[:]...)
		frontier.Add(leaf, func(level int, index int64, node merkle.Hash) { kept.nodes[[2]int64{int64(level), index}] = node })
	}
	return kept
}

func (k *keptTree) read(levels []int, indexes []int64) (answers [][]byte, _ error) {
	k.reads++
	for i, level := range levels {
		if node, stored := k.nodes[[2]int64{int64(level), indexes[i]}]; stored {
			answers = append(answers, node[:])
			continue
		}
		width := tlog.HashSize << level
		from := min(int(indexes[i])*width, len(k.leaves))
		answers = append(answers, k.leaves[from:min(from+width, len(k.leaves))])
	}
	return answers, nil
}

func TestManyRecordsAreProvedInOneRead(t *testing.T) {
	const leaves = 1300
	spool := spoolOf(t, leaves)
	for _, size := range []int64{1, 2, 127, 128, 129, 256, 257, 1024, 1299, leaves} {
		tree, err := spool.Tree(size)
		if err != nil {
			t.Fatal(err)
		}
		records := make([]int64, size)
		for i := range records {
			records[i] = int64(i)
		}
		for _, asked := range [][]int64{records, records[:1], records[size-1:]} {
			kept := keptTreeOf(leaves)
			proofs, err := merkle.ProveRecords(size, asked, kept.read)
			if err != nil || kept.reads != 1 || len(proofs) != len(asked) {
				t.Fatalf("size %d: %d proofs in %d reads, %v", size, len(proofs), kept.reads, err)
			}
			for i, record := range asked {
				leaf := tlog.RecordHash([]byte(strconv.FormatInt(record, 10)))
				if err := tlog.CheckRecord(proofs[i], size, tree.Hash, record, leaf); err != nil {
					t.Fatalf("record %d of %d: %v", record, size, err)
				}
			}
		}
	}
}

func TestATreeThatLacksLeavesProvesNothing(t *testing.T) {
	proofs, err := merkle.ProveRecords(100, []int64{3}, keptTreeOf(90).read)
	if err == nil {
		t.Errorf("got %v", slices.Concat(proofs...))
	}
}
