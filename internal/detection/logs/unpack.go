package logs

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/gabriel-vasile/mimetype"
	"github.com/klauspost/compress/zstd"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
)

// maxZstdWindow bounds the memory that a sender can ask for. Only --long and --ultra go past it.
const maxZstdWindow = 32 * input.MiB

// unpack returns the text of a body: as that of an ingest, and through zstd if the first bytes show it.
func unpack(body io.Reader, limit input.Size) (io.Reader, error) {
	sent := &watchedReader{r: body}
	buffered := bufio.NewReader(sent)
	head, _ := buffered.Peek(zstd.HeaderMaxSize) // sent repeats its error
	if isZstd := new(zstd.Header).Decode(head) == nil; !isZstd {
		return stix.Unpack(buffered, stix.Limits{BodyBytes: limit}), nil
	}
	// A decoder that is not concurrent holds nothing but memory, and need not be closed.
	decoder, err := zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(uint64(maxZstdWindow)))
	return stix.Unpack(zstdReader{decoder, sent}, stix.Limits{BodyBytes: limit}), err
}

// watchedReader keeps its reader's error, and repeats it.
type watchedReader struct {
	r   io.Reader
	err error
}

func (w *watchedReader) Read(p []byte) (n int, err error) {
	if w.err == nil {
		n, w.err = w.r.Read(p)
	}
	return n, w.err
}

// zstdReader tells a connection that failed from a stream that is damaged.
type zstdReader struct {
	decoder *zstd.Decoder
	sent    *watchedReader
}

func (z zstdReader) Read(p []byte) (int, error) {
	n, err := z.decoder.Read(p)
	switch {
	case z.sent.err != nil && !errors.Is(z.sent.err, io.EOF):
		return n, z.sent.err
	case err == nil, errors.Is(err, io.EOF):
		return n, err
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return n, fault.Invalid("the body's zstd window is larger than the limit of %v: compress it without --long or --ultra", maxZstdWindow)
	}
	return n, fault.Invalid("the body's zstd stream is broken or cut short")
}

// refuseBinary names a kind of file that holds no text. A few control characters alone refuse nothing: logs have them.
func refuseBinary(text []byte) error {
	head := text[:min(len(text), 4096)]
	if bytes.HasPrefix(head, []byte("ElfFile\x00")) {
		return fault.Invalid("this is a Windows event file: convert it first, as with evtx_dump -o jsonl")
	}
	if !slices.ContainsFunc(head, func(c byte) bool { return c < '\t' }) {
		return nil
	}
	switch kind := strings.TrimPrefix(mimetype.Detect(head).Extension(), "."); kind {
	case "zip", "tar", "7z", "rar", "gz", "bz2", "xz", "zst":
		return fault.Invalid("this looks like a %s archive: unpack it, and send each file by itself", kind)
	case "xlsx", "xls", "ods":
		return fault.Invalid("this looks like a spreadsheet: save it as CSV, and send that with format=csv")
	case "pcap", "parquet", "pdf", "sqlite":
		return fault.Invalid("this looks like a %s file, not text: export its records as JSON or CSV", kind)
	}
	return nil
}
