package blob

import (
	"context"
	"errors"
	"fmt"
)

// Has reports whether a blob is in the store, without checking its bytes.
func (s *Store) Has(ctx context.Context, hash string) (bool, error) {
	content, err := s.Open(ctx, hash)
	if errors.Is(err, ErrNotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, content.Close()
}

// Delete removes a blob in both of its forms. One that is not there is no error.
func (s *Store) Delete(ctx context.Context, hash string) error {
	if !wellFormed(hash) {
		return fmt.Errorf("%.80q is not a SHA-256", hash)
	}
	return errors.Join(s.backend.remove(ctx, hash), s.backend.remove(ctx, hash+compressedSuffix))
}
