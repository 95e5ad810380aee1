// Package jsonscan reads foreign JSON without altering it.
//
// A [Scanner] checks the syntax of a stream in constant memory. General decoders
// hold a whole token, so one huge string or run of spaces costs its full size;
// a Scanner holds only what its caller asks to keep, up to a limit.
//
// A [Value] is what was kept: compact text whose escapes, digits and key order
// are as sent. Repeated names, lone surrogates, numbers of any size and bytes that
// are not UTF-8 are all good syntax here. What to do about them is the caller's decision.
package jsonscan

import (
	"bytes"
	"fmt"
	"io"
)

const (
	// MaxDepth caps every nesting limit, since reading recurses.
	MaxDepth = 10_000

	bufferSize = 64 << 10
	// maxName is the longest name, as sent, that Object reports.
	maxName = 256
)

// Position is a place in the text. Line and Column count from 1, Offset from 0; Column and Offset are in bytes.
type Position struct{ Line, Column, Offset int64 }

func (p Position) String() string {
	return fmt.Sprintf("line %d, column %d (byte %d)", p.Line, p.Column, p.Offset)
}

// SyntaxError says where the text stops being acceptable JSON. It quotes none of it.
type SyntaxError struct {
	Problem string
	At      Position
	// CutShort is set if the text was good as far as it went, and TooDeep if only the limit on nesting refuses it.
	CutShort, TooDeep bool
}

func (e *SyntaxError) Error() string { return e.Problem + " at " + e.At.String() }

// Scanner reads one JSON text. Its methods return a [*SyntaxError] or the reader's own error,
// and after either it is of no further use.
type Scanner struct {
	r       io.Reader
	drained bool  // r has ended or failed
	readErr error // why it failed; reported once buf is used up
	buf     []byte
	pos     int
	base    int64 // offset of buf[0]

	newlines  int64
	lineStart int64

	depth, maxDepth int

	captured capture
}

// capture collects the bytes of a value as the buffer moves past them.
type capture struct {
	on        bool
	from      int // start in the buffer of what is not yet in text
	text      []byte
	limit     int
	truncated bool
}

// NewScanner reads from r, and refuses more than maxDepth nested objects and arrays.
func NewScanner(r io.Reader, maxDepth int) *Scanner {
	return &Scanner{r: r, buf: make([]byte, 0, bufferSize), maxDepth: min(maxDepth, MaxDepth)}
}

// Reset makes the scanner read another text, with the memory that it has.
func (s *Scanner) Reset(r io.Reader) {
	*s = Scanner{r: r, buf: s.buf[:0], maxDepth: s.maxDepth, captured: capture{text: s.captured.text}}
}

// Rest hands over the text that is still unread. To the scanner, the text then ends here.
func (s *Scanner) Rest() io.Reader {
	rest := []io.Reader{bytes.NewReader(s.buf[s.pos:])}
	if !s.drained {
		rest = append(rest, s.r)
	}
	s.buf, s.drained = s.buf[:s.pos], true
	return io.MultiReader(rest...)
}

// Parse checks that text is one JSON value, and returns a compact copy.
func Parse(text []byte) (Value, error) {
	s := Scanner{buf: text, drained: true, maxDepth: MaxDepth}
	v, _, err := s.Capture(len(text))
	if err == nil {
		err = s.End()
	}
	if err != nil {
		return Value{}, err
	}
	return v, nil
}

// Position returns the place of the next unread byte.
func (s *Scanner) Position() Position {
	offset := s.base + int64(s.pos)
	return Position{Line: s.newlines + 1, Column: offset - s.lineStart + 1, Offset: offset}
}

// Peek moves past white space and returns the next byte, which tells the kind of a value.
func (s *Scanner) Peek() (byte, error) {
	if s.pos < len(s.buf) && s.buf[s.pos] > ' ' {
		return s.buf[s.pos], nil
	}
	if !s.skipSpace() {
		return 0, s.unexpected("more text")
	}
	return s.buf[s.pos], nil
}

// Capture reads the next value. If its compact text is longer than limit, the value is
// still checked to its end, but does not exist, and head holds its first limit bytes.
func (s *Scanner) Capture(limit int) (v Value, head []byte, err error) {
	if _, err := s.Peek(); err != nil {
		return Value{}, nil, err
	}
	// The scratch text is reused, so that each value costs one allocation of its own size.
	s.captured = capture{on: true, from: s.pos, limit: limit, text: s.captured.text[:0]}
	err = s.Skip()
	last := s.buf[s.captured.from:s.pos]
	s.captured.on = false
	switch {
	case err != nil:
		return Value{}, nil, err
	case len(s.captured.text) == 0 && !s.captured.truncated && len(last) <= limit:
		return Value{bytes.Clone(last)}, nil, nil
	}
	s.captured.add(last)
	if s.captured.truncated {
		head, s.captured.text = s.captured.text, nil
		return Value{}, head, nil
	}
	return Value{bytes.Clone(s.captured.text)}, nil, nil
}

// Object reads an object. It calls member before each value, which member must then read.
// A name of more than 256 bytes is reported as empty.
func (s *Scanner) Object(member func(name string) error) error {
	return s.sequence('{', '}', func() error {
		if err := s.expect('"', "a quoted name"); err != nil {
			return err
		}
		quoted, _, err := s.Capture(maxName)
		if err != nil {
			return err
		}
		if err := s.colon(); err != nil {
			return err
		}
		name, _ := quoted.Text()
		return member(name)
	})
}

// Array reads an array. It calls item before each value, which item must then read.
func (s *Scanner) Array(item func() error) error { return s.sequence('[', ']', item) }

// End checks that only white space remains.
func (s *Scanner) End() error {
	if s.skipSpace() {
		return s.refuse("more text follows the value")
	}
	return s.readErr
}

// skipSpace reports whether a byte follows the white space.
func (s *Scanner) skipSpace() bool {
	for s.more() {
		s.flush()
		buf, i := s.buf, s.pos
		for ; i < len(buf); i++ {
			if c := buf[i]; c == '\n' {
				s.newlines++
				s.lineStart = s.base + int64(i) + 1
			} else if c != ' ' && c != '\t' && c != '\r' {
				break
			}
		}
		s.pos, s.captured.from = i, i
		if i < len(buf) {
			return true
		}
	}
	return false
}

// more reports whether buf[pos] can be read.
func (s *Scanner) more() bool { return s.pos < len(s.buf) || s.refill() }

func (s *Scanner) refill() bool {
	for s.pos == len(s.buf) && !s.drained {
		s.flush()
		s.base += int64(len(s.buf))
		n, err := s.r.Read(s.buf[:cap(s.buf)])
		s.drained = err != nil
		if err != io.EOF {
			s.readErr = err
		}
		s.buf, s.pos, s.captured.from = s.buf[:n], 0, 0
	}
	return s.pos < len(s.buf)
}

func (s *Scanner) flush() {
	if s.captured.on {
		s.captured.add(s.buf[s.captured.from:s.pos])
		s.captured.from = s.pos
	}
}

func (c *capture) add(part []byte) {
	if room := c.limit - len(c.text); len(part) > room {
		part, c.truncated = part[:room], true
	}
	c.text = append(c.text, part...)
}

// unexpected explains why the next byte is not the wanted one.
func (s *Scanner) unexpected(wanted string) error {
	switch {
	case s.more():
		return s.refuse("expected " + wanted)
	case s.readErr == nil:
		return &SyntaxError{Problem: "the text ends too early", At: s.Position(), CutShort: true}
	}
	return s.readErr
}

func (s *Scanner) refuse(problem string) error {
	return &SyntaxError{Problem: problem, At: s.Position()}
}
