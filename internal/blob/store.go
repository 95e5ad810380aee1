// Package blob keeps bytes under their SHA-256, written in lower-case hex.
//
// A blob is either whole or absent, and is on disk before its hash is returned.
// A read that reaches the end has been checked against the hash. Only the
// owning user can read a blob, and any number of processes may share a store.
// Nothing here deletes a blob: events name them for ever.
package blob

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/custody/custody/internal/durable"
	"github.com/custody/custody/internal/fault"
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
	blobs string
	spool string
}

// Open opens the store at location, a folder or a file:// URL, making it if
// missing. It clears away what dead processes left half written.
func Open(location string) (*Store, error) {
	root, err := folderOf(location)
	if err != nil {
		return nil, err
	}
	s := &Store{blobs: filepath.Join(root, "sha256"), spool: filepath.Join(root, "spool")}
	if err := errors.Join(makeDurableDir(s.blobs), makeDurableDir(s.spool)); err != nil {
		return nil, writeError(err)
	}
	if err := sweepSpool(s.spool); err != nil {
		return nil, fmt.Errorf("open the blob store: %w", err)
	}
	return s, nil
}

// folderOf never quotes a URL, which may hold credentials.
func folderOf(location string) (string, error) {
	if location == "" {
		return "", errors.New("the blob store's location is empty")
	}
	scheme, _, isURL := strings.Cut(location, "://")
	if !isURL || strings.Contains(scheme, "/") {
		return filepath.Abs(location)
	}
	if !strings.EqualFold(scheme, "file") {
		return "", fmt.Errorf("the blob store cannot be at a %s:// URL: give a folder or a file:// URL", scheme)
	}
	u, err := url.Parse(location)
	if err != nil || (u.Host != "" && u.Host != "localhost") || u.Path == "" || strings.ContainsAny(location, "?#") {
		return "", errors.New("the blob store's URL is not valid: write it as file:///absolute/folder, with ? # and % percent-encoded")
	}
	return u.Path, nil
}

// path spreads blobs over 256 folders, so that none grows slow to list or back up.
func (s *Store) path(hash string) string { return filepath.Join(s.blobs, hash[:2], hash) }

// makeDurableDir makes dir and its missing parents so that they survive a loss of power.
func makeDurableDir(dir string) error {
	parent := filepath.Dir(dir)
	if _, err := os.Stat(parent); errors.Is(err, os.ErrNotExist) {
		if err := makeDurableDir(parent); err != nil {
			return err
		}
	}
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	// Whoever else made the folder may not have got this far.
	return durable.SyncDir(parent)
}

// writeError tells the caller of a full disk, the one failure that passes without a repair.
func writeError(err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return fault.Unavailable(err, "the disk of the blob store is full; try again once space has been freed")
	}
	return fmt.Errorf("write to the blob store: %w", err)
}
