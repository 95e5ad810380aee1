package logs

import (
	"bytes"
	"io"
)

// reach is how far a cutter can see: the longest record, and enough after it to know that it has ended.
const reach = maxRecord + 1024

// window moves over a text of any length.
type window struct {
	source io.Reader
	// buffer is a few times the reach, so that little is moved to refill it.
	buffer []byte
	unread []byte
	ended  bool
	err    error
	// line is the number of the line on which unread starts.
	line int
}

// view returns the next bytes, which are fewer than reach only at the end. It invalidates the last view.
func (w *window) view() []byte {
	if len(w.unread) < reach && !w.ended {
		w.refill()
	}
	return w.unread[:min(len(w.unread), reach)]
}

func (w *window) refill() {
	filled := copy(w.buffer, w.unread)
	for filled < len(w.buffer) && !w.ended {
		n, err := w.source.Read(w.buffer[filled:])
		filled, w.ended = filled+n, err != nil
		if err != io.EOF {
			w.err = err
		}
	}
	w.unread = w.buffer[:filled]
}

// advance moves past n bytes, among which are the ends of some lines.
func (w *window) advance(n, lineEnds int) {
	w.unread, w.line = w.unread[n:], w.line+lineEnds
}

// pass is advance for lines that end in LF, which it counts.
func (w *window) pass(n int) { w.advance(n, bytes.Count(w.unread[:n], []byte("\n"))) }

// nextLine returns a line without its end. One that is overlong is passed over.
func (w *window) nextLine() (line []byte, fits bool) {
	for fits = true; ; fits = false {
		text := w.view()
		line, size := firstLine(text)
		if size < reach {
			w.advance(size, 1)
			return line, fits && len(line) <= maxRecord
		}
		w.advance(maxRecord, 0)
	}
}

// firstLine returns the text up to LF, CR LF or CR, and its size with that end.
func firstLine(text []byte) (line []byte, size int) {
	switch end := bytes.IndexAny(text, "\r\n"); {
	case end < 0:
		return text, len(text)
	case bytes.HasPrefix(text[end:], []byte("\r\n")):
		return text[:end], end + 2
	default:
		return text[:end], end + 1
	}
}

// isFiller is true of white space, and of what joining or truncating files leaves between records.
func isFiller(r rune) bool { return r <= ' ' || r == '\ufeff' }

func isBlank(text []byte) bool { return len(bytes.TrimLeftFunc(text, isFiller)) == 0 }
