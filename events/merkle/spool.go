package merkle

import (
	"bufio"
	"errors"
	"os"

	"golang.org/x/mod/sumdb/tlog"
)

// Spool is a tree whose leaves' hashes are in a temporary file without a name, so that memory stays flat.
type Spool struct {
	frontier Frontier
	file     *os.File
	leaves   *bufio.Writer
	// nodes are by level, from StoredLevel up.
	nodes [64][]Hash
}

// NewSpool returns an empty tree, which the caller closes.
func NewSpool() (*Spool, error) {
	file, err := os.CreateTemp("", "custody-tree-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Spool{file: file, leaves: bufio.NewWriterSize(file, 64<<10)}, nil
}

// Close frees the file.
func (s *Spool) Close() error { return s.file.Close() }

// Size counts the leaves.
func (s *Spool) Size() int64 { return s.frontier.Size }

// Add appends a leaf.
func (s *Spool) Add(leaf []byte) error {
	hash := tlog.RecordHash(leaf)
	s.frontier.Add(hash, func(level int, _ int64, node Hash) { s.nodes[level] = append(s.nodes[level], node) })
	_, err := s.leaves.Write(hash[:])
	return err
}

// Tree returns the size and the root of the first size leaves, which is from 1 to [Spool.Size].
func (s *Spool) Tree(size int64) (tlog.Tree, error) {
	if size == s.Size() {
		return s.frontier.Tree(), nil
	}
	if err := s.leaves.Flush(); err != nil {
		return tlog.Tree{}, err
	}
	return Subtrees(func(level int, index int64) ([]byte, error) {
		if level >= StoredLevel {
			return s.nodes[level][index][:], nil
		}
		hashes := make([]byte, tlog.HashSize<<level)
		_, err := s.file.ReadAt(hashes, index*int64(len(hashes)))
		return hashes, err
	}).Tree(size)
}
