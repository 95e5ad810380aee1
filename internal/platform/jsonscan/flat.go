package jsonscan

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Kind is the type of a [Node].
type Kind uint8

// The kinds.
const (
	String Kind = iota
	Number
	Bool
	Null
	Object
	List
)

// FlatDepth is the deepest nesting that a [Flat] reads.
const FlatDepth = 100

// Why a [Flat] refuses a text.
var (
	ErrSyntax   = errors.New("not valid JSON")
	ErrCutShort = errors.New("the text ends too early")
	ErrTooDeep  = errors.New("nesting is too deep")
)

// Node is one value within a [Flat].
type Node struct {
	// Name is that of a member, and Text is a string's content or any other scalar as written. Escapes are undone.
	Name, Text []byte
	// End is the index after the value and all within it, which is that of its next sibling.
	End  int32
	Kind Kind
}

// Flat checks a text that is in memory, and lists its values in the same pass. It accepts what a [Scanner] does.
// It is for millions of small texts: once it has grown, it allocates nothing.
type Flat struct {
	// Nodes has each value before those within it. They share the text's memory, and hold until the next Parse.
	Nodes []Node

	text      []byte
	unescaped []byte
	err       error
}

// Parse reads the value at the start of text, and returns its length. After an error Nodes means nothing.
func (f *Flat) Parse(text []byte) (int, error) {
	f.Nodes, f.unescaped, f.text, f.err = f.Nodes[:0], f.unescaped[:0], text, nil
	end := f.value(nil, f.space(0), 0)
	return end, f.err
}

// The methods below take the index at which to read, and return the one after what they have read.
// After a failure that is the text's length, at which every caller stops.

func (f *Flat) fail(at int) int {
	switch {
	case f.err != nil:
	case at >= len(f.text):
		f.err = ErrCutShort
	default:
		f.err = ErrSyntax
	}
	return len(f.text)
}

// peek returns zero past the end.
func (f *Flat) peek(i int) byte {
	if uint(i) < uint(len(f.text)) {
		return f.text[i]
	}
	return 0
}

func (f *Flat) space(i int) int {
	for ; i < len(f.text); i++ {
		if c := f.text[i]; c > ' ' || c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			break
		}
	}
	return i
}

func (f *Flat) value(name []byte, i, depth int) (end int) {
	var text []byte
	var kind Kind
	switch f.peek(i) {
	case '"':
		text, end = f.quoted(i + 1)
	case '{':
		return f.container(name, Object, '}', i+1, depth)
	case '[':
		return f.container(name, List, ']', i+1, depth)
	case 't':
		kind, end = Bool, f.word(i, "true")
	case 'f':
		kind, end = Bool, f.word(i, "false")
	case 'n':
		kind, end = Null, f.word(i, "null")
	default:
		kind, end = Number, f.number(i)
	}
	if kind != String {
		text = f.text[i:end]
	}
	f.add(name, text, kind)
	return end
}

func (f *Flat) add(name, text []byte, kind Kind) {
	at := len(f.Nodes)
	if at == cap(f.Nodes) {
		f.Nodes = append(f.Nodes, Node{})
	}
	// Setting the fields in place is much quicker than copying a whole node there.
	f.Nodes = f.Nodes[:at+1]
	n := &f.Nodes[at]
	n.Name, n.Text, n.End, n.Kind = name, text, int32(at+1), kind
}

func (f *Flat) container(name []byte, kind Kind, closing byte, i, depth int) int {
	if depth == FlatDepth {
		f.err = ErrTooDeep
		return len(f.text)
	}
	at := len(f.Nodes)
	f.add(name, nil, kind)
	if i = f.space(i); f.peek(i) == closing {
		return i + 1
	}
	for {
		var member []byte
		if kind == Object {
			if f.peek(i) != '"' {
				return f.fail(i)
			}
			member, i = f.quoted(i + 1)
			if i = f.space(i); f.peek(i) != ':' {
				return f.fail(i)
			}
			i = f.space(i + 1)
		}
		switch i = f.space(f.value(member, i, depth+1)); f.peek(i) {
		case ',':
			i = f.space(i + 1)
		case closing:
			f.Nodes[at].End = int32(len(f.Nodes))
			return i + 1
		default:
			return f.fail(i)
		}
	}
}

// quoted starts after the opening quote.
func (f *Flat) quoted(start int) (content []byte, end int) {
	i := start + plainLength(f.text[start:])
	if f.peek(i) == '"' {
		return f.text[start:i], i + 1
	}
	out := f.unescaped
	for {
		out = append(out, f.text[start:i]...)
		switch c := f.peek(i); {
		case c == '"':
			content, f.unescaped = out[len(f.unescaped):], out
			return content, i + 1
		case c != '\\':
			return nil, f.fail(i)
		}
		if c := f.peek(i + 1); c == '\\' || c == '"' || c == '/' {
			out, start = append(out, c), i+2
		} else if out, start = f.escape(out, i); f.err != nil {
			return nil, start
		}
		i = start + plainLength(f.text[start:])
	}
}

// escape appends what a backslash stands for. A lone surrogate stays spelt as an escape, as in [Value.Text].
func (f *Flat) escape(out []byte, i int) ([]byte, int) {
	end := f.escapeEnd(i)
	if f.err != nil {
		return out, end
	}
	if f.text[i+1] == 'u' && bytes.HasPrefix(f.text[end:], []byte(`\u`)) {
		// It may be the second half of a pair, which unescape takes to be checked.
		if next := f.escapeEnd(end); f.err != nil {
			return out, next
		}
	}
	r, size := unescape(f.text[i:])
	if utf16.IsSurrogate(r) {
		return escapeSurrogate(out, r), i + size
	}
	return utf8.AppendRune(out, r), i + size
}

func (f *Flat) escapeEnd(i int) int {
	if strings.IndexByte("bfnrt", f.peek(i+1)) >= 0 {
		return i + 2
	}
	if f.peek(i+1) != 'u' {
		return f.fail(i + 1)
	}
	for digit := i + 2; digit < i+6; digit++ {
		if c := f.peek(digit); c-'0' > 9 && (c|0x20)-'a' > 5 {
			return f.fail(digit)
		}
	}
	return i + 6
}

func (f *Flat) word(i int, word string) int {
	for n := range len(word) {
		if f.peek(i+n) != word[n] {
			return f.fail(i + n)
		}
	}
	return i + len(word)
}

func (f *Flat) number(i int) int {
	if f.peek(i) == '-' {
		i++
	}
	if f.peek(i) == '0' {
		i++
	} else {
		i = f.digits(i)
	}
	if f.peek(i) == '.' {
		i = f.digits(i + 1)
	}
	if f.peek(i)|0x20 == 'e' {
		if i++; f.peek(i) == '+' || f.peek(i) == '-' {
			i++
		}
		i = f.digits(i)
	}
	return i
}

func (f *Flat) digits(start int) int {
	i := start
	for f.peek(i)-'0' <= 9 {
		i++
	}
	if i == start {
		return f.fail(i)
	}
	return i
}
