package blob

import (
	"context"
	"crypto/rand"
	"fmt"
)

const saltSize = 32

// PutSecret stores secret behind 32 random bytes, so that the hash, which an
// event makes public, cannot be used to test a guess. It does not encrypt.
func (s *Store) PutSecret(ctx context.Context, secret []byte) (string, error) {
	salt := make([]byte, saltSize, saltSize+len(secret))
	rand.Read(salt)
	return s.Put(ctx, append(salt, secret...))
}

// GetSecret returns what PutSecret was given.
func (s *Store) GetSecret(ctx context.Context, hash string) ([]byte, error) {
	data, err := s.Get(ctx, hash)
	if err != nil {
		return nil, err
	}
	if len(data) < saltSize {
		return nil, fmt.Errorf("%s is too short to hold a secret: %w", hash, ErrCorrupt)
	}
	return data[saltSize:], nil
}
