package merkle

import "golang.org/x/mod/sumdb/tlog"

// blockLevel is the highest level that is read as leaves. Any lower node is cut from one such block.
const blockLevel = StoredLevel - 1

// ProveRecords returns the proof of inclusion of each record, counted from 0, in the tree of a size.
// It calls read once, for all that they need: read answers for each level and index as [Subtrees] would.
func ProveRecords(size int64, records []int64, read func(levels []int, indexes []int64) ([][]byte, error)) ([]tlog.RecordProof, error) {
	needed, err := nodesToProve(size, records)
	if err != nil {
		return nil, err
	}
	subtrees, err := readAtOnce(needed, read)
	if err != nil {
		return nil, err
	}
	hashes, err := subtrees.ReadHashes(needed)
	if err != nil {
		return nil, err
	}
	nodes := make(map[int64]Hash, len(needed))
	for i, stored := range needed {
		nodes[stored] = hashes[i]
	}
	return proveFrom(size, records, func(stored int64) Hash { return nodes[stored] })
}

// nodesToProve returns distinct stored indexes. Which nodes a proof needs does not depend on their hashes.
func nodesToProve(size int64, records []int64) (needed []int64, err error) {
	seen := map[int64]bool{}
	_, err = proveFrom(size, records, func(stored int64) Hash {
		if !seen[stored] {
			seen[stored], needed = true, append(needed, stored)
		}
		return Hash{}
	})
	return needed, err
}

func proveFrom(size int64, records []int64, node func(stored int64) Hash) (proofs []tlog.RecordProof, err error) {
	reader := tlog.HashReaderFunc(func(indexes []int64) ([]Hash, error) {
		hashes := make([]Hash, len(indexes))
		for i, stored := range indexes {
			hashes[i] = node(stored)
		}
		return hashes, nil
	})
	proofs = make([]tlog.RecordProof, len(records))
	for i, record := range records {
		if proofs[i], err = tlog.ProveRecord(size, record, reader); err != nil {
			return nil, err
		}
	}
	return proofs, nil
}

// readAtOnce returns the part of a tree that holds some nodes.
func readAtOnce(needed []int64, read func(levels []int, indexes []int64) ([][]byte, error)) (Subtrees, error) {
	type place struct {
		level int
		index int64
	}
	holder := func(level int, index int64) place {
		if level >= blockLevel {
			return place{level, index}
		}
		return place{blockLevel, index >> (blockLevel - level)}
	}
	var (
		levels  []int
		indexes []int64
		asked   = map[place]int{}
	)
	for _, stored := range needed {
		at := holder(tlog.SplitStoredHashIndex(stored))
		if _, again := asked[at]; !again {
			asked[at] = len(levels)
			levels, indexes = append(levels, at.level), append(indexes, at.index)
		}
	}
	answers, err := read(levels, indexes)
	return func(level int, index int64) ([]byte, error) {
		held := answers[asked[holder(level, index)]]
		if level >= blockLevel {
			return held, nil
		}
		width := tlog.HashSize << level
		from := int(index%(1<<(blockLevel-level))) * width
		return held[min(from, len(held)):min(from+width, len(held))], nil
	}, err
}
