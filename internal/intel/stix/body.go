package stix

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"

	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/platform/jsonscan"
)

// Limits bound an ingest body. All must be set: zero allows nothing.
type Limits struct {
	// BodyBytes applies after gzip is undone.
	BodyBytes input.Size
	Objects   int
	// ObjectBytes applies to an entry less the white space between its tokens.
	ObjectBytes input.Size
	// Depth counts from the root of the body.
	Depth int
}

// TooManyObjects is the refusal of a body that holds more than l.Objects.
func (l Limits) TooManyObjects() error {
	return fault.TooLarge("the body holds more than the limit of %d objects (--max-ingest-objects)", l.Objects)
}

var errBrokenGzip = fault.Invalid("the body's gzip stream is broken or cut short")

// Unpack returns the text of a body as it was sent, plain or gzip: in UTF-8, without a byte order mark,
// and ended by a fault once it passes l.BodyBytes. The reader's own errors are wrapped.
func Unpack(body io.Reader, l Limits) io.Reader {
	unpacked := &unpacker{sent: bufio.NewReader(sourceReader{body})}
	return input.Decode(&capped{r: unpacked, limit: l.BodyBytes})
}

// Scan gives read a scanner over the JSON text of a body, checks that nothing follows what it has read,
// and words any failure for the sender. Positions count in that text.
func Scan(text io.Reader, l Limits, read func(*jsonscan.Scanner) error) error {
	s := jsonscan.NewScanner(text, l.Depth)
	err := read(s)
	if err == nil {
		err = s.End()
	}
	if syntax, ok := errors.AsType[*jsonscan.SyntaxError](err); ok {
		return fault.Invalid("the body is not valid JSON: %v", syntax)
	}
	if errors.Is(err, errBrokenGzip) {
		return fault.Invalid("the body's gzip stream is broken or cut short at %v of its content", s.Position())
	}
	return err
}

// sourceReader marks the errors of the underlying reader, which are no fault of the body.
type sourceReader struct{ r io.Reader }

type sourceError struct{ cause error }

func (e sourceError) Error() string { return fmt.Sprintf("reading the body: %v", e.cause) }
func (e sourceError) Unwrap() error { return e.cause }

func fromSource(err error) bool {
	_, ok := errors.AsType[sourceError](err)
	return ok
}

func (s sourceReader) Read(p []byte) (int, error) {
	n, err := s.r.Read(p)
	if err != nil && err != io.EOF {
		err = sourceError{err}
	}
	return n, err
}

// unpacker undoes gzip if the first bytes show it.
type unpacker struct {
	sent    *bufio.Reader
	content io.Reader
}

func (u *unpacker) Read(p []byte) (n int, err error) {
	if u.content == nil {
		u.content, err = gunzipIfGzip(u.sent)
	}
	if err == nil {
		n, err = u.content.Read(p)
	}
	if err == nil || errors.Is(err, io.EOF) || fromSource(err) {
		return n, err
	}
	return n, errBrokenGzip
}

func gunzipIfGzip(sent *bufio.Reader) (io.Reader, error) {
	magic, err := sent.Peek(2)
	if fromSource(err) {
		return nil, err
	}
	if string(magic) != "\x1f\x8b" {
		return sent, nil
	}
	content, err := gzip.NewReader(sent)
	if errors.Is(err, io.EOF) && !fromSource(err) {
		// The header stopped short, which must not pass for an empty body.
		err = io.ErrUnexpectedEOF
	}
	return content, err
}

// capped fails once more than limit bytes have passed.
type capped struct {
	r           io.Reader
	seen, limit input.Size
}

func (c *capped) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.seen += input.Size(n)
	if c.seen > c.limit {
		return 0, fault.TooLarge("the body is larger than the limit of %v (--max-ingest-size)", c.limit)
	}
	return n, err
}
