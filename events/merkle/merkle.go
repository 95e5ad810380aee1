// Package merkle is the RFC 6962 tree over the log's leaves, and its signed checkpoints.
//
// Whoever keeps a tree keeps each leaf's hash, and the nodes from [StoredLevel] up, which are
// one for every 128 leaves. Any root or proof then costs a few reads, whatever the tree's size.
package merkle

import (
	"fmt"
	"math/bits"
	"slices"

	"golang.org/x/mod/sumdb/tlog"
)

// StoredLevel is the lowest level whose nodes are kept. The leaves are level 0.
const StoredLevel = 8

// Hash is a leaf's or a node's.
type Hash = tlog.Hash

// Frontier is all that is needed to go on from a tree: the roots of its complete subtrees, the largest first.
type Frontier struct {
	Size int64
	// Hashes are those roots, concatenated.
	Hashes []byte
}

// Add appends a leaf's hash, and gives keep each node from [StoredLevel] up that this completes.
func (f *Frontier) Add(node Hash, keep func(level int, index int64, node Hash)) {
	for level := range bits.TrailingZeros64(^uint64(f.Size)) { // a size is not negative
		rest := len(f.Hashes) - tlog.HashSize
		node, f.Hashes = tlog.NodeHash(Hash(f.Hashes[rest:]), node), f.Hashes[:rest]
		if level+1 >= StoredLevel {
			keep(level+1, f.Size>>(level+1), node)
		}
	}
	f.Size, f.Hashes = f.Size+1, append(f.Hashes, node[:]...)
}

// Tree returns the size and the root. The tree must not be empty.
func (f *Frontier) Tree() tlog.Tree {
	subtrees := slices.Collect(slices.Chunk(f.Hashes, tlog.HashSize))
	root := Hash(subtrees[len(subtrees)-1])
	for _, left := range slices.Backward(subtrees[:len(subtrees)-1]) {
		root = tlog.NodeHash(Hash(left), root)
	}
	return tlog.Tree{N: f.Size, Hash: root}
}

// Subtrees reads a kept tree. From [StoredLevel] up it returns the node; below, the hashes of the
// node's leaves, concatenated.
type Subtrees func(level int, index int64) ([]byte, error)

// ReadHashes implements [tlog.HashReader].
func (read Subtrees) ReadHashes(indexes []int64) ([]Hash, error) {
	hashes := make([]Hash, len(indexes))
	for i, stored := range indexes {
		level, index := tlog.SplitStoredHashIndex(stored)
		parts, err := read(level, index)
		if err != nil {
			return nil, err
		}
		var subtree Frontier
		for part := range slices.Chunk(parts, tlog.HashSize) {
			subtree.Add(Hash(part), nil)
		}
		if subtree.Size != 1<<level && (subtree.Size != 1 || level < StoredLevel) {
			return nil, fmt.Errorf("the tree lacks node %d of level %d", index, level)
		}
		hashes[i] = subtree.Tree().Hash
	}
	return hashes, nil
}

// Tree returns the size and the root of the first size leaves.
func (read Subtrees) Tree(size int64) (tlog.Tree, error) {
	root, err := tlog.TreeHash(size, read)
	return tlog.Tree{N: size, Hash: root}, err
}
