// Package office parses the binary streams of Office documents: VBA projects, the records of Word, Excel and PowerPoint,
// embedded objects, summaries and encryption.
//
// Any bytes may be given to it. A parser that meets damage returns what came before, with an error.
package office

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"

	"github.com/custody/custody/internal/samples/document/codepage"
)

// The errors that are not damage.
var (
	ErrPassword = errors.New("no password opens it")
	ErrCipher   = errors.New("its cipher is not supported")
	ErrTooLarge = errors.New("it unpacks to more than the limit")
)

var errCutShort = errors.New("it is damaged: a record runs past its end")

// cursor reads little-endian fields in order. Past the end it gives what is left, then zeros, and keeps the error.
type cursor struct {
	rest []byte
	err  error
}

func cursorAt(data []byte, offset int) *cursor {
	c := &cursor{rest: data}
	c.take(offset)
	return c
}

func (c *cursor) take(n int) []byte {
	if n < 0 || n > len(c.rest) {
		n, c.err = len(c.rest), errCutShort
	}
	taken := c.rest[:n:n]
	c.rest = c.rest[n:]
	return taken
}

func (c *cursor) number(size int) int {
	var field [8]byte
	copy(field[:], c.take(size))
	return int(binary.LittleEndian.Uint64(field[:]))
}

func (c *cursor) u8() int  { return c.number(1) }
func (c *cursor) u16() int { return c.number(2) }
func (c *cursor) u32() int { return c.number(4) }

// utf16 reads n code units, and returns those before any zero.
func (c *cursor) utf16(n int) string { return beforeZero(codepage.Decode(codepage.UTF16, c.take(2*n))) }

// terminated reads a string that ends in a zero byte.
func (c *cursor) terminated() string {
	return beforeZero(codepage.Decode(codepage.Western, c.take(bytes.IndexByte(c.rest, 0)+1)))
}

func beforeZero(text string) string {
	text, _, _ = strings.Cut(text, "\x00")
	return text
}
