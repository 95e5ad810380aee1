// Package logs reads the records of a log.
//
// A [Cutter] turns a body of any format into segments. A segment is text with a JSON object on each line, and
// stands by itself: reading it needs neither the body's format nor another segment. A [Reader] gives its records,
// and allocates nothing for one. A broken or overlong record is skipped and named by its line; it fails nothing.
//
// Segments are stored, so their form is fixed. Besides records they have two kinds of line:
//
//	#line 120       the next line stands for line 120 of the body; otherwise each follows the last, from 1
//	#skip overlong  a record was left out here, for a cause that [reasons] words
package logs

import "github.com/custody/custody/internal/platform/input"

const (
	segmentSize = 16_000_000
	maxRecord   = int(input.MiB)

	lineMark = "#line "
	skipMark = "#skip "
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
func ParseFormat(name string) (Format, error) {
	if name == "" {
		return JSON, nil
	}
	return input.Enum("format", name, JSON, CSV, Lines)
}
