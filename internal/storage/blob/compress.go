package blob

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"
)

const (
	// compressedSuffix ends the name of a blob that is kept as one Zstandard stream.
	compressedSuffix = ".zst"
	// window bounds the memory of each writer and reader.
	window = 1 << 20
)

// CreateCompressed is [Store.Create] for text. Only the stored form differs: the hash, the size and every read are of the bytes as written.
func (s *Store) CreateCompressed(ctx context.Context) (*Writer, error) {
	encoder, reused := s.encoders.Get().(*zstd.Encoder)
	if !reused {
		var err error
		encoder, err = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
			zstd.WithWindowSize(window), zstd.WithZeroFrames(true))
		if err != nil {
			return nil, err
		}
	}
	w, err := s.Create(ctx)
	if err != nil {
		return nil, err
	}
	w.compressWith(encoder)
	return w, nil
}

// openCompressed returns the bytes unverified, or ErrNotFound.
func (s *Store) openCompressed(ctx context.Context, hash string) (io.ReadCloser, error) {
	stored, err := s.backend.open(ctx, hash+compressedSuffix)
	if err != nil {
		return nil, err
	}
	return decompress(stored, hash)
}

// decompress takes over the closing of stored.
func decompress(stored io.ReadCloser, hash string) (_ io.ReadCloser, err error) {
	d := &decompressor{stored: watchedReader{ReadCloser: stored}, hash: hash}
	if d.decoder, err = zstd.NewReader(&d.stored, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(window)); err != nil {
		return nil, errors.Join(err, stored.Close())
	}
	return d, nil
}

type decompressor struct {
	decoder *zstd.Decoder
	stored  watchedReader
	hash    string
}

// Read tells a store that failed from a stream that is damaged.
func (d *decompressor) Read(data []byte) (int, error) {
	n, err := d.decoder.Read(data)
	switch {
	case d.stored.failure != nil:
		return n, d.stored.failure
	case err != nil && !errors.Is(err, io.EOF):
		return n, fmt.Errorf("%s: %w", d.hash, ErrCorrupt)
	}
	return n, err
}

func (d *decompressor) Close() error {
	d.decoder.Close()
	return d.stored.Close()
}

type watchedReader struct {
	io.ReadCloser
	failure error
}

func (r *watchedReader) Read(data []byte) (int, error) {
	n, err := r.ReadCloser.Read(data)
	if err != nil && !errors.Is(err, io.EOF) {
		r.failure = err
	}
	return n, err
}
