package blob

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"math"
	"os"

	"github.com/klauspost/compress/zstd"
)

const bufferSize = 64 << 10

var errFinished = errors.New("the blob has already been committed or discarded")

// Writer spools one blob of any size in constant memory. Defer Discard as soon
// as it is created. It is not safe for concurrent use.
type Writer struct {
	store  *Store
	file   *os.File      // nil once committed or discarded
	buffer *bufio.Writer // keeps its first error, so a blob with a gap cannot be committed
	sink   io.Writer     // the buffer, or the encoder in front of it
	hash   hash.Hash
	size   int64

	// These are set if the blob is compressed; the encoder only until the last byte is in the file.
	encoder    *zstd.Encoder
	storedHash hash.Hash
}

// Create starts a blob, which no reader sees before Commit.
func (s *Store) Create(ctx context.Context) (*Writer, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	file, err := createSpoolFile(s.spool)
	if err != nil {
		return nil, writeError(err)
	}
	buffer := bufio.NewWriterSize(file, bufferSize)
	return &Writer{store: s, file: file, buffer: buffer, sink: buffer, hash: sha256.New()}, nil
}

func (w *Writer) compressWith(encoder *zstd.Encoder) {
	w.sink, w.encoder, w.storedHash = encoder, encoder, sha256.New()
	encoder.Reset(io.MultiWriter(w.buffer, w.storedHash))
}

// Written reads back what has been written without compression, until the blob is committed or discarded.
func (w *Writer) Written() (io.ReaderAt, error) {
	if w.file == nil {
		return nil, errFinished
	}
	return w.file, w.flush()
}

// Put stores data and returns its hash.
func (s *Store) Put(ctx context.Context, data []byte) (string, error) {
	w, err := s.Create(ctx)
	if err != nil {
		return "", err
	}
	defer w.Discard()
	if _, err := w.Write(data); err != nil {
		return "", err
	}
	return w.Commit(ctx)
}

func (w *Writer) Write(data []byte) (int, error) {
	if w.file == nil || w.sink == nil {
		return 0, errFinished
	}
	n, err := w.sink.Write(data)
	w.hash.Write(data[:n])
	w.size += int64(n)
	if err != nil {
		return n, writeError(err)
	}
	return n, nil
}

// Size returns the number of bytes written so far.
func (w *Writer) Size() int64 { return w.size }

// Sum returns the hash of the bytes written so far.
func (w *Writer) Sum() string { return hex.EncodeToString(w.hash.Sum(nil)) }

// Open reads what has been written, before it is committed or discarded. Nothing more can be written.
func (w *Writer) Open() (io.ReadCloser, error) {
	if w.file == nil {
		return nil, errFinished
	}
	if err := w.flush(); err != nil {
		return nil, err
	}
	spooled := io.NopCloser(io.NewSectionReader(w.file, 0, math.MaxInt64))
	if w.storedHash == nil {
		return spooled, nil
	}
	return decompress(spooled, w.Sum())
}

// Finish ends the writing, and frees the memory that compression takes. The blob can still be committed or discarded.
func (w *Writer) Finish() error {
	if w.file == nil {
		return errFinished
	}
	return w.flush()
}

// flush ends the writing.
func (w *Writer) flush() error {
	w.sink = nil
	if w.encoder != nil {
		if err := w.encoder.Close(); err != nil {
			return writeError(err)
		}
		w.encoder.Reset(nil)
		w.store.encoders.Put(w.encoder)
		w.encoder = nil
	}
	if err := w.buffer.Flush(); err != nil {
		return writeError(err)
	}
	return nil
}

// Commit makes the blob durable and returns its hash. Whether or not it
// succeeds, the writer is finished.
func (w *Writer) Commit(ctx context.Context) (string, error) {
	if w.file == nil {
		return "", errFinished
	}
	defer w.Discard()
	if err := ctx.Err(); err != nil {
		return "", err
	}
	if err := w.flush(); err != nil {
		return "", err
	}
	sum := w.Sum()
	name, storedSum := sum, sum
	if w.storedHash != nil {
		name, storedSum = sum+compressedSuffix, hex.EncodeToString(w.storedHash.Sum(nil))
	}
	moved, err := w.store.backend.keep(ctx, name, w.file, storedSum)
	if moved {
		// The spool name is free for another writer now, so Discard must not remove it.
		w.file.Close()
		w.file = nil
	}
	if err != nil {
		return "", err
	}
	return sum, nil
}

// Discard drops what was written. After Commit it does nothing.
func (w *Writer) Discard() {
	if w.file == nil {
		return
	}
	_ = os.Remove(w.file.Name()) // failing that, the next Open sweeps it
	w.file.Close()
	w.file = nil
}
