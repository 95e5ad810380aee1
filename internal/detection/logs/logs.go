// Package logs reads the records of a log.
//
// A [Cutter] turns a body of any format into segments. A segment is text with a JSON object on each line, and
// stands by itself: reading it needs neither the body's format nor another segment. A [Reader] gives its records,
// and allocates nothing for one. A broken or overlong record is skipped and named by its line; it fails nothing.
package logs

import (
	"io"
	"iter"
	"time"

	"github.com/custody/custody/internal/platform/input"
)

// Format is how a body is written.
type Format string

// The formats.
const (
	JSON  Format = "json"
	CSV   Format = "csv"
	Lines Format = "lines"
)

// ParseFormat reads a format's name. None means JSON.
func ParseFormat(name string) (Format, error) { panic("unwritten") }

// Cutter cuts a body into segments of about 16 MB, in constant memory. The same body gives the same segments.
//
//	c := NewCutter(body, format, limit)
//	defer c.Close()
//	for c.More() { err := c.WriteSegment(blob) ... }
//	err := c.Err()
type Cutter struct{}

// NewCutter reads a body that is plain, gzip or zstd, and may unpack to limit bytes.
func NewCutter(body io.Reader, format Format, limit input.Size) *Cutter { panic("unwritten") }

// More reports whether another segment follows. An empty body has none.
func (c *Cutter) More() bool { panic("unwritten") }

// WriteSegment writes the next segment. It returns w's error, or that of [Cutter.Err].
func (c *Cutter) WriteSegment(w io.Writer) error { panic("unwritten") }

// Err is why the body could not be read to its end: a fault for the sender, or the body's own error, wrapped.
func (c *Cutter) Err() error { panic("unwritten") }

// Close gives back the cutter's buffers.
func (c *Cutter) Close() { panic("unwritten") }

// Reader gives the records of a segment. The zero Reader is ready for Reset, and keeps its memory between segments.
type Reader struct {
	// Skipped counts the records that Next has passed over since Reset, and Skips names the first 100.
	Skipped int
	Skips   []Skip
}

// Skip names a record that could not be read.
type Skip struct {
	Line   int    `json:"line"`
	Reason string `json:"reason"`
}

// Reset starts on a segment, or any run of its whole lines, which it does not change.
// Stated is the source that the sender named, or zero.
func (r *Reader) Reset(segment []byte, stated Source) { panic("unwritten") }

// Next returns the next record, or nil after the last. The record, and all it returns, holds until the next call.
func (r *Reader) Next() *Record { panic("unwritten") }

// Record is one record of a log.
type Record struct {
	// Line is where it began in the body, from 1.
	Line int
	// Raw is a JSON object within the segment. A row of a table has its columns' names, and a line the name message.
	Raw []byte
}

// Strings yields every string value, at any depth, with its escapes undone.
func (r *Record) Strings() iter.Seq[[]byte] { panic("unwritten") }

// Get returns the text of the first string or number under a dotted name, whether nested or spelt with dots, or nil.
// It goes by the record's own names, and does not need Fields.
func (r *Record) Get(name string) []byte { panic("unwritten") }

// Time returns the record's own time in UTC, if it has one in a usual field.
func (r *Record) Time() (time.Time, bool) { panic("unwritten") }

// Source returns the stated source, or else the one that the record shows. It is zero if there is neither.
func (r *Record) Source() Source { panic("unwritten") }

// Fields returns the record as Sigma sees it: nested names joined by dots, a field for each item of a list, and
// Windows events under Sigma's names. Security 4688 also has Image, ParentImage, ParentProcessId, User, LogonId
// and IntegrityLevel. It is worked out on the first call.
func (r *Record) Fields() []Field { panic("unwritten") }

// Example returns the record as valid UTF-8, cut at 2 KiB.
func (r *Record) Example() string { panic("unwritten") }

// Field is one value of a record. Name is empty if it would pass 250 bytes.
type Field struct {
	Name []byte
	// Text is a string's content, or a number, true or false as written. It is empty for the other kinds.
	Text []byte
	Kind Kind
}

// Kind is the type of a value.
type Kind uint8

// The kinds. An empty list is Null. An Object's members follow it as fields of their own.
const (
	String Kind = iota
	Number
	Bool
	Null
	Object
)

// Source is a Sigma logsource, in lower case. It can be a map's key.
// Security 4688 is {windows, security, process_creation}, and Sysmon's 1 {windows, sysmon, process_creation}.
type Source struct {
	Product  string `json:"product,omitzero"`
	Service  string `json:"service,omitzero"`
	Category string `json:"category,omitzero"`
}

// ParseSource reads the source that a sender states.
func ParseSource(product, service, category string) (Source, error) { panic("unwritten") }

// Fits reports whether a rule with that logsource sees records of s: each part that the rule names must agree.
// The category registry_event takes in registry_add, registry_set and the like. The zero Source fits no rule.
func (s Source) Fits(rule Source) bool { panic("unwritten") }
