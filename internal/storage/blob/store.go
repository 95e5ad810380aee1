// Package blob keeps bytes under their SHA-256, written in lower-case hex, in a folder or an S3 bucket.
//
// A blob is either whole or absent, and is durable before its hash is returned.
// A read that reaches the end has been checked against the hash. Only the
// owning user can read a blob's file, and any number of processes may share a store.
// Whoever deletes a blob must know that no event names it.
package blob

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"github.com/custody/custody/internal/platform/fault"
)

// These are not faults: a blob that an event names and the store cannot give
// is damage to the installation, not a mistake of the caller's.
var (
	// ErrNotFound reports that no blob has the hash.
	ErrNotFound = errors.New("the blob is not in the store")
	// ErrCorrupt reports that the stored bytes are not what was written.
	ErrCorrupt = errors.New("the blob is corrupt")
)

// Store is a set of blobs. It is safe for concurrent use.
type Store struct {
	backend backend
	// root is on this machine even if the blobs are not. Files in transit are in its spool.
	root, spool string
	encoders    sync.Pool
}

// backend is where finished blobs are. A name is a well-formed hash, with compressedSuffix or without.
type backend interface {
	// keep makes the spooled file, whose SHA-256 is sum, durable as the blob, and may move it away. It replaces
	// any blob of that name, which is harmless if that is sound, and mends it if not.
	keep(ctx context.Context, name string, spooled *os.File, sum string) (moved bool, err error)
	// open returns the stored bytes unverified, or ErrNotFound.
	open(ctx context.Context, name string) (io.ReadCloser, error)
	// remove succeeds if the blob is gone for good, or never was.
	remove(ctx context.Context, name string) error
}

// Open opens the store at location, a folder or a file:// URL, making it if
// missing. It clears away what dead processes left half written.
func Open(location string) (*Store, error) {
	root, err := folderOf(location)
	if err != nil {
		return nil, err
	}
	if err := makeDurableDir(filepath.Join(root, keyPrefix)); err != nil {
		return nil, writeError(err)
	}
	return newStore(folder(root), root)
}

// Connect is [Open] for a location that may also be an s3:// URL. The bucket must
// exist and admit the key, and files on their way to or from it pass through local.
func Connect(ctx context.Context, location, local string, getenv func(string) string) (*Store, error) {
	if !strings.HasPrefix(strings.ToLower(location), "s3://") {
		return Open(location)
	}
	at, err := parseAddress(location, getenv)
	if err != nil {
		return nil, err
	}
	b, err := openBucket(ctx, at, stallLimit)
	if err != nil {
		return nil, err
	}
	root, err := filepath.Abs(local)
	if err != nil {
		return nil, err
	}
	return newStore(b, root)
}

func newStore(b backend, root string) (*Store, error) {
	s := &Store{backend: b, root: root, spool: filepath.Join(root, "spool")}
	if err := makeDurableDir(s.spool); err != nil {
		return nil, writeError(err)
	}
	if err := sweepSpool(s.spool); err != nil {
		return nil, fmt.Errorf("open the blob store: %w", err)
	}
	return s, nil
}

// Folder holds all that the store keeps on this machine.
func (s *Store) Folder() string { return s.root }

// Key is where a blob is within a store. It spreads blobs over 256 folders, so that none grows slow to list or back up.
func Key(hash string) string { return path.Join(keyPrefix, hash[:2], hash) }

const keyPrefix = "sha256"

// writeError tells the caller of a full disk, the one failure that passes without a repair.
func writeError(err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return fault.Unavailable(err, "the disk of the blob store is full; try again once space has been freed")
	}
	return fmt.Errorf("write to the blob store: %w", err)
}
