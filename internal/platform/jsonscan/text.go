package jsonscan

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// ValidUTF8 returns v with each byte that is not UTF-8 read as Windows-1252, and whether there was one.
// Such bytes can only stand inside strings, so the syntax is unharmed.
func (v Value) ValidUTF8() (valid Value, recoded bool) {
	if utf8.Valid(v.raw) {
		return v, false
	}
	out := make([]byte, 0, len(v.raw)+len(v.raw)/8)
	for rest := v.raw; len(rest) > 0; {
		r, size := utf8.DecodeRune(rest)
		if r == utf8.RuneError && size == 1 {
			// As on Windows, the five unassigned bytes become the control characters of the same number.
			if r = charmap.Windows1252.DecodeByte(rest[0]); r == utf8.RuneError {
				r = rune(rest[0])
			}
		}
		out = utf8.AppendRune(out, r)
		rest = rest[size:]
	}
	return Value{out}, true
}

// escapeSurrogate writes a lone surrogate for people, in valid UTF-8.
func escapeSurrogate(dst []byte, r rune) []byte { return fmt.Appendf(dst, `\u%04x`, r) }

// markSurrogate writes a lone surrogate for comparison, in bytes that no valid text contains.
func markSurrogate(dst []byte, r rune) []byte { return fmt.Appendf(dst, "\xff%04x", r) }

// unquote returns the content of a JSON string, in place if it has no escape.
func unquote(quoted []byte, lone func([]byte, rune) []byte) []byte {
	rest := quoted[1 : len(quoted)-1]
	i := bytes.IndexByte(rest, '\\')
	if i < 0 {
		return rest
	}
	out := make([]byte, 0, len(rest))
	for ; i >= 0; i = bytes.IndexByte(rest, '\\') {
		out = append(out, rest[:i]...)
		r, size := unescape(rest[i:])
		if utf16.IsSurrogate(r) {
			out = lone(out, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
		rest = rest[i+size:]
	}
	return append(out, rest...)
}

// unescape reads the escape at the start of b, or both halves of a surrogate pair.
func unescape(b []byte) (r rune, size int) {
	if b[1] != 'u' {
		return rune("\"\\/\b\f\n\r\t"[strings.IndexByte(`"\/bfnrt`, b[1])]), 2
	}
	r = codeUnit(b[2:6])
	if utf16.IsSurrogate(r) && bytes.HasPrefix(b[6:], []byte(`\u`)) {
		if pair := utf16.DecodeRune(r, codeUnit(b[8:12])); pair != utf8.RuneError {
			return pair, 12
		}
	}
	return r, 6
}

func codeUnit(digits []byte) rune {
	n, _ := strconv.ParseUint(string(digits), 16, 16) // the scanner has checked them
	return rune(n)
}
