package logs

import (
	"bytes"
	"cmp"
	"strconv"
)

// maxSkips is how many skipped records a reader names.
const maxSkips = 100

// Reader gives the records of a segment. The zero Reader is ready for Reset, and keeps its memory between segments.
type Reader struct {
	// Skipped counts the records that Next has passed over since Reset, and Skips names the first 100.
	Skipped int
	Skips   []Skip

	// rest is the lines that are not begun, and onLine what is left of the current one, which may hold several records.
	rest, onLine []byte
	record       Record
}

// Reset starts on a segment, or any run of its whole lines, which it does not change.
// Stated is the source that the sender named, or zero.
func (r *Reader) Reset(segment []byte, stated Source) {
	r.Skipped, r.Skips, r.rest, r.onLine = 0, nil, segment, nil
	r.record.Line, r.record.stated = 0, stated
	clear(r.record.services)
}

// Next returns the next record, or nil after the last. The record, and all it returns, holds until the next call.
func (r *Reader) Next() *Record {
	for len(r.onLine) > 0 || r.nextLine() {
		text := r.onLine
		r.onLine = nil
		if text[0] != '{' {
			r.skip(notObject)
			continue
		}
		size, err := r.record.parse(text)
		if err != nil {
			r.skip(causeOf(err))
			continue
		}
		if size < len(text) {
			r.onLine = bytes.TrimLeftFunc(text[size:], func(c rune) bool { return c == ',' || isFiller(c) })
		}
		return &r.record
	}
	return nil
}

// nextLine moves to the next line that should hold a record.
func (r *Reader) nextLine() bool {
	for len(r.rest) > 0 {
		var line []byte
		line, r.rest, _ = bytes.Cut(r.rest, []byte("\n"))
		r.record.Line++
		if number, ok := bytes.CutPrefix(line, []byte(lineMark)); ok {
			next, _ := strconv.Atoi(string(number)) // a cutter wrote it
			r.record.Line = next - 1
		} else if why, ok := bytes.CutPrefix(line, []byte(skipMark)); ok {
			r.skip(cause(why))
		} else if len(line) > 0 {
			r.onLine = line
			return true
		}
	}
	return false
}

func (r *Reader) skip(why cause) {
	if r.Skipped++; len(r.Skips) < maxSkips {
		r.Skips = append(r.Skips, Skip{r.record.Line, cmp.Or(reasons[why], reasons[broken])})
	}
}
