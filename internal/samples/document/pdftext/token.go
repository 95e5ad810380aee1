package pdftext

import (
	"bytes"
	"encoding/hex"
	"iter"
	"strconv"
	"strings"

	"github.com/pdfcpu/pdfcpu/pkg/pdfcpu/types"

	"github.com/custody/custody/internal/platform/lazy"
)

type kind int

const (
	operator kind = iota
	number
	name
	text
	// bracket is one of an array or a dictionary. Their elements are operands like any other.
	bracket
)

type token struct {
	kind   kind
	text   string
	number float64
}

const (
	spaces     = " \t\r\n\f\x00"
	delimiters = spaces + "()<>[]{}/%"
	// maxOperands is more than a map of all two-byte codes needs.
	maxOperands = 1 << 18
)

var endOfImage = lazy.Regexp(`(?:\s|~>|>)EI(?:\s|$)`)

// operations yields each operator of a content stream or a CMap with the operands before it, which the next step overwrites.
func operations(source []byte) iter.Seq2[string, []token] {
	return func(yield func(string, []token) bool) {
		var operands []token
		for rest := skipSpace(source); len(rest) > 0; rest = skipSpace(rest) {
			next, length := readToken(rest)
			rest = rest[length:]
			switch {
			case next.kind != operator:
				if len(operands) < maxOperands {
					operands = append(operands, next)
				}
				continue
			case next.text == "ID":
				end := endOfImage().FindIndex(rest)
				if end == nil {
					return
				}
				rest = rest[end[1]:]
			case !yield(next.text, operands):
				return
			}
			operands = operands[:0]
		}
	}
}

func skipSpace(source []byte) []byte {
	for {
		if source = bytes.TrimLeft(source, spaces); len(source) == 0 || source[0] != '%' {
			return source
		}
		source = source[until(source, "\r\n"):]
	}
}

// until returns the index of the first of some characters after the first byte, or else the length.
func until(source []byte, characters string) int {
	at := 1
	for at < len(source) && strings.IndexByte(characters, source[at]) < 0 {
		at++
	}
	return at
}

// readToken takes at least one byte.
func readToken(source []byte) (next token, length int) {
	switch first := source[0]; {
	case first == '(':
		end := endOfString(source)
		plain, _ := types.Unescape(string(source[1:end])) // a malformed string shows nothing
		return token{kind: text, text: string(plain)}, min(end+1, len(source))
	case bytes.HasPrefix(source, []byte("<<")):
		return token{kind: bracket}, 2
	case first == '<':
		end := until(source, ">")
		digits := string(bytes.Join(bytes.Fields(source[1:end]), nil))
		plain, _ := hex.DecodeString(digits + strings.Repeat("0", len(digits)%2)) // it gives what precedes a bad digit
		return token{kind: text, text: string(plain)}, min(end+1, len(source))
	case first == '/':
		end := until(source, delimiters)
		plain, _ := types.DecodeName(string(source[1:end])) // a malformed name is no font's
		return token{kind: name, text: plain}, end
	case strings.IndexByte(delimiters, first) >= 0:
		return token{kind: bracket, text: string(first)}, 1
	}
	word := string(source[:until(source, delimiters)])
	if strings.IndexByte("+-.0123456789", word[0]) < 0 {
		return token{kind: operator, text: word}, len(word)
	}
	parsed, _ := strconv.ParseFloat(word, 64) // viewers take a malformed number for 0
	return token{kind: number, number: parsed}, len(word)
}

func endOfString(source []byte) int {
	for at, depth := 0, 0; at < len(source); at++ {
		switch source[at] {
		case '\\':
			at++
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return at
			}
		}
	}
	return len(source)
}
