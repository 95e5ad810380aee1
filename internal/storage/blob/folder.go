package blob

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/storage/atomicfile"
)

// folder keeps blobs under an absolute path, on the same file system as the spool.
type folder string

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
		return "", fmt.Errorf("the blob store cannot be at a %s:// URL: give a folder, a file:// URL or an s3:// URL", scheme)
	}
	u, err := url.Parse(location)
	if err != nil || (u.Host != "" && u.Host != "localhost") || u.Path == "" || strings.ContainsAny(location, "?#") {
		return "", errors.New("the blob store's URL is not valid: write it as file:///absolute/folder, with ? # and % percent-encoded")
	}
	return u.Path, nil
}

func (f folder) path(name string) string { return filepath.Join(string(f), Key(name)) }

// keep never replaces an intact blob: a confined program is allowed the file itself, not its name, and would lose it.
func (f folder) keep(_ context.Context, name string, spooled *os.File, sum string) (moved bool, err error) {
	path := f.path(name)
	if err := spooled.Sync(); err != nil {
		return false, writeError(err)
	}
	if err := makeDurableDir(filepath.Dir(path)); err != nil {
		return false, writeError(err)
	}
	// A link is made only if the name is free. A rename mends a damaged blob, and serves a file system without links.
	if os.Link(spooled.Name(), path) != nil && !hasSum(path, sum) {
		if err := os.Rename(spooled.Name(), path); err != nil {
			return false, writeError(err)
		}
		moved = true
	}
	if err := atomicfile.SyncDir(filepath.Dir(path)); err != nil {
		return moved, writeError(err)
	}
	return moved, nil
}

func hasSum(path, sum string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return err == nil && hex.EncodeToString(hash.Sum(nil)) == sum
}

func (f folder) open(_ context.Context, name string) (io.ReadCloser, error) {
	file, err := os.Open(f.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", name, ErrNotFound)
	}
	if err != nil {
		return nil, fmt.Errorf("read from the blob store: %w", err)
	}
	return file, nil
}

func (f folder) remove(_ context.Context, name string) error {
	err := os.Remove(f.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fault.Unavailable(err, "a blob cannot be deleted from the blob store")
	}
	return atomicfile.SyncDir(filepath.Dir(f.path(name)))
}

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
	return atomicfile.SyncDir(parent)
}
