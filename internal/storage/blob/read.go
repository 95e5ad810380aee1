package blob

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"strings"
)

// Open streams a blob until ctx ends. The reader returns ErrCorrupt in place of
// io.EOF if the bytes do not match the hash, so only a caller that reads to the
// end has verified them.
func (s *Store) Open(ctx context.Context, hash string) (io.ReadCloser, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if !wellFormed(hash) {
		return nil, fmt.Errorf("%.80q is not a SHA-256: %w", hash, ErrNotFound)
	}
	source, err := s.backend.open(ctx, hash)
	if errors.Is(err, ErrNotFound) {
		if compressed, other := s.openCompressed(ctx, hash); !errors.Is(other, ErrNotFound) {
			source, err = compressed, other
		}
	}
	if err != nil {
		return nil, err
	}
	return &verifier{ctx: ctx, source: source, want: hash, got: sha256.New()}, nil
}

// Get returns a whole blob, verified.
func (s *Store) Get(ctx context.Context, hash string) ([]byte, error) {
	r, err := s.Open(ctx, hash)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	return data, nil
}

// Fill is [Store.Get] for a blob whose size is known, into memory of exactly that size.
func (s *Store) Fill(ctx context.Context, hash string, into []byte) error {
	r, err := s.Open(ctx, hash)
	if err != nil {
		return err
	}
	defer r.Close()
	if _, err := io.ReadFull(r, into); err != nil {
		return fmt.Errorf("read %d bytes of %s: %w", len(into), hash, err)
	}
	// Only the end verifies.
	more, err := io.Copy(io.Discard, r)
	if err == nil && more > 0 {
		return fmt.Errorf("%s has more than %d bytes", hash, len(into))
	}
	return err
}

// wellFormed is what keeps a hash from naming a path outside the store.
func wellFormed(hash string) bool {
	return len(hash) == 2*sha256.Size && strings.Trim(hash, "0123456789abcdef") == ""
}

type verifier struct {
	ctx    context.Context
	source io.ReadCloser
	want   string
	got    hash.Hash
}

func (v *verifier) Read(data []byte) (int, error) {
	if err := v.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := v.source.Read(data)
	v.got.Write(data[:n])
	if errors.Is(err, io.EOF) && hex.EncodeToString(v.got.Sum(nil)) != v.want {
		return n, fmt.Errorf("%s: %w", v.want, ErrCorrupt)
	}
	return n, err
}

func (v *verifier) Close() error { return v.source.Close() }
