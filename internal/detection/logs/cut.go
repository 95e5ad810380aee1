package logs

import (
	"io"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
)

const (
	// writeSize is how much of a segment is gathered for one write.
	writeSize = 128 << 10
	// maxGrowth bounds the segments by the limit on the body, since each row repeats the names of its columns.
	maxGrowth = 8
)

// windows spares a small batch the cost of a large buffer.
var windows = sync.Pool{New: func() any { return new([3 * reach]byte) }}

// Cutter cuts a body into segments of about 16 MB, in constant memory. The same body gives the same segments.
//
//	c := NewCutter(body, format, limit)
//	defer c.Close()
//	for c.More() { err := c.WriteSegment(blob) ... }
//	err := c.Err()
type Cutter struct {
	in  window
	out output
	// step moves on in the body, and puts out one record at most.
	step           func(*window, *output) error
	written, limit input.Size
	err            error
}

// NewCutter reads a body that is plain, gzip or zstd, and may unpack to limit bytes.
func NewCutter(body io.Reader, format Format, limit input.Size) *Cutter {
	c := &Cutter{in: window{buffer: windows.Get().(*[3 * reach]byte)[:], line: 1}, out: output{line: 1}, limit: limit}
	switch format {
	case CSV:
		c.step = new(table).step
	case Lines:
		c.step = stepLines
	default:
		c.step = new(objects).step
	}
	if c.in.source, c.err = unpack(body, limit); c.err == nil {
		c.err = refuseBinary(c.in.view())
	}
	return c
}

// More reports whether another segment follows. An empty body has none.
func (c *Cutter) More() bool {
	c.gather(1)
	return len(c.out.text) > 0 && c.Err() == nil
}

// WriteSegment writes the next segment. It returns w's error, or that of [Cutter.Err].
func (c *Cutter) WriteSegment(w io.Writer) error {
	for size := 0; size < segmentSize; {
		if c.gather(writeSize); len(c.out.text) == 0 || c.Err() != nil {
			break
		}
		if _, err := w.Write(c.out.text); err != nil {
			return err
		}
		size += len(c.out.text)
		c.written += input.Size(len(c.out.text))
		c.out.text = c.out.text[:0]
		if c.written/maxGrowth > c.limit {
			c.err = fault.TooLarge("as JSON the records are over %d times the limit of %v (--max-ingest-size): send them in parts",
				maxGrowth, c.limit)
		}
	}
	c.out.line = 1
	return c.Err()
}

func (c *Cutter) gather(size int) {
	for len(c.out.text) < size && len(c.in.view()) > 0 && c.Err() == nil {
		c.err = c.step(&c.in, &c.out)
	}
}

// Err is why the body could not be read to its end: a fault for the sender, or the body's own error, wrapped.
func (c *Cutter) Err() error {
	if c.in.err != nil {
		return c.in.err
	}
	return c.err
}

// Close gives back the cutter's buffers.
func (c *Cutter) Close() {
	if c.in.buffer != nil {
		windows.Put((*[3 * reach]byte)(c.in.buffer))
	}
	c.in = window{ended: true, err: c.in.err}
}

// output is the part of a segment that is not yet written.
type output struct {
	text []byte
	// line is the body's line that a reader will take the next one for.
	line int
}

// begin starts a record that is on that line of the body.
func (o *output) begin(line int) {
	if line != o.line {
		o.add(lineMark)
		o.text = strconv.AppendInt(o.text, int64(line), 10)
		o.add("\n")
	}
	o.line = line + 1
}

func (o *output) add(text string) { o.text = append(o.text, text...) }

func (o *output) addBytes(text []byte) { o.text = append(o.text, text...) }

func (o *output) addQuoted(text []byte) { o.text = appendQuoted(o.text, text) }

func (o *output) skip(line int, why cause) {
	o.begin(line)
	o.add(skipMark)
	o.add(string(why))
	o.add("\n")
}

func appendQuoted(dst, text []byte) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // what is not UTF-8 has become U+FFFD
	return dst
}

// stepLines reads the format lines.
func stepLines(in *window, out *output) error {
	at := in.line
	switch line, fits := in.nextLine(); {
	case !fits:
		out.skip(at, overlong)
	case !isBlank(line):
		out.begin(at)
		out.add(`{"message":`)
		out.addQuoted(line)
		out.add("}\n")
	}
	return nil
}
