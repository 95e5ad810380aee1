package jsonscan

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"strings"
)

// Skip checks the next value against RFC 8259 and keeps none of it.
func (s *Scanner) Skip() error {
	c, err := s.Peek()
	if err != nil {
		return err
	}
	switch c {
	case '{':
		return s.sequence('{', '}', s.member)
	case '[':
		return s.sequence('[', ']', s.Skip)
	case '"':
		return s.quoted()
	case 't':
		return s.word("true")
	case 'f':
		return s.word("false")
	case 'n':
		return s.word("null")
	case '-', '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
		return s.number()
	}
	return s.unexpected("a value")
}

// sequence reads brackets around elements that are separated by commas.
func (s *Scanner) sequence(opening, closing byte, element func() error) error {
	if err := s.expect(opening, "an opening bracket"); err != nil {
		return err
	}
	if s.depth >= s.maxDepth {
		return &SyntaxError{Problem: fmt.Sprintf("nesting is deeper than the limit of %d", s.maxDepth), At: s.Position(), TooDeep: true}
	}
	s.depth++
	s.pos++
	for first := true; ; first = false {
		c, err := s.Peek()
		switch {
		case err != nil:
			return err
		case c == closing:
			s.depth--
			s.pos++
			return nil
		case first:
		case c == ',':
			s.pos++
		default:
			return s.unexpected("a comma or " + string(closing))
		}
		if err := element(); err != nil {
			return err
		}
	}
}

func (s *Scanner) member() error {
	if err := s.expect('"', "a quoted name"); err != nil {
		return err
	}
	if err := s.quoted(); err != nil {
		return err
	}
	if err := s.colon(); err != nil {
		return err
	}
	return s.Skip()
}

func (s *Scanner) colon() error {
	if err := s.expect(':', "a colon"); err != nil {
		return err
	}
	s.pos++
	return nil
}

// expect moves past white space, and checks that c is next.
func (s *Scanner) expect(c byte, wanted string) error {
	next, err := s.Peek()
	if err == nil && next != c {
		return s.unexpected(wanted)
	}
	return err
}

func (s *Scanner) quoted() error {
	s.pos++
	for s.more() {
		s.pos += plainLength(s.buf[s.pos:])
		if s.pos == len(s.buf) {
			continue
		}
		switch s.buf[s.pos] {
		case '"':
			s.pos++
			return nil
		case '\\':
			if err := s.escape(); err != nil {
				return err
			}
		default:
			return s.refuse("a string holds an unescaped control character")
		}
	}
	return s.unexpected("a closing quote")
}

func (s *Scanner) escape() error {
	s.pos++
	if s.accept(`"\/bfnrt`) {
		return nil
	}
	if !s.accept("u") {
		return s.unexpected("a known escape after the backslash")
	}
	for range 4 {
		if !s.accept("0123456789abcdefABCDEF") {
			return s.unexpected("a hexadecimal digit")
		}
	}
	return nil
}

// plainLength counts the bytes before the first quote, backslash or control character.
// Strings are most of any feed, so it tests eight bytes at a time.
func plainLength(b []byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	n := 0
	for ; n+8 <= len(b); n += 8 {
		// A subtraction sets the high bit of each ASCII byte that was too small for it.
		// The borrow can also mark later bytes, never an earlier one.
		w := binary.LittleEndian.Uint64(b[n:])
		borrows := (w - ones*' ') | ((w ^ (ones * '"')) - ones) | ((w ^ ones*'\\') - ones)
		if found := borrows &^ w & highs; found != 0 {
			return n + bits.TrailingZeros64(found)/8
		}
	}
	for n < len(b) && b[n] >= ' ' && b[n] != '"' && b[n] != '\\' {
		n++
	}
	return n
}

func (s *Scanner) word(word string) error {
	for i := range len(word) {
		if !s.accept(word[i : i+1]) {
			return s.unexpected(word)
		}
	}
	return nil
}

func (s *Scanner) number() error {
	s.accept("-")
	ok := s.accept("0") || s.digits()
	if ok && s.accept(".") {
		ok = s.digits()
	}
	if ok && s.accept("eE") {
		s.accept("+-")
		ok = s.digits()
	}
	if !ok {
		return s.unexpected("a digit")
	}
	return nil
}

// digits reads a run of digits, and reports whether there was one.
func (s *Scanner) digits() (found bool) {
	for s.more() && '0' <= s.buf[s.pos] && s.buf[s.pos] <= '9' {
		s.pos++
		found = true
	}
	return found
}

// accept reads the next byte if it is in set.
func (s *Scanner) accept(set string) bool {
	if !s.more() || strings.IndexByte(set, s.buf[s.pos]) < 0 {
		return false
	}
	s.pos++
	return true
}
