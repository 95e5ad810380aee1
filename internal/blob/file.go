package blob

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// Key is where a blob is within a store.
func Key(hash string) string { return path.Join("sha256", hash[:2], hash) }

// Folder is where the blobs are kept.
func (s *Store) Folder() string { return s.blobs }

// WithFile calls use with the absolute path of a file that holds the blob, for the programs
// that read nothing else. The file must not be changed, and the path holds only during the call.
func (s *Store) WithFile(ctx context.Context, hash string, use func(path string) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if !wellFormed(hash) {
		return fmt.Errorf("%.80q is not a SHA-256: %w", hash, ErrNotFound)
	}
	file, err := filepath.Abs(s.path(hash))
	if err != nil {
		return err
	}
	if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w", hash, ErrNotFound)
	}
	return use(file)
}
