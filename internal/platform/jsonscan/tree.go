package jsonscan

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// The traversals here each read the text once. Recursing through Fields would
// read a value again for every level above it.

// Walk calls visit for the members of every object within v, inner ones first.
func (v Value) Walk(visit func(name []byte, value Value)) {
	if v.IsObject() || v.startsWith('[') {
		walk(v.raw, 0, visit)
	}
}

func walk(raw []byte, start int, visit func([]byte, Value)) (end int) {
	switch raw[start] {
	case '{':
		return elements(raw, start, func(i int) int {
			colon := stringEnd(raw, i)
			end := walk(raw, colon+1, visit)
			visit(unquote(raw[i:colon], escapeSurrogate), Value{raw[colon+1 : end]})
			return end
		})
	case '[':
		return elements(raw, start, func(i int) int { return walk(raw, i, visit) })
	}
	return valueEnd(raw, start)
}

// elements calls read at the start of each element of the object or array at raw[start].
// Both return the index after what they have read.
func elements(raw []byte, start int, read func(start int) (end int)) (end int) {
	i := start + 1
	for raw[i] != '}' && raw[i] != ']' {
		if i = read(i); raw[i] == ',' {
			i++
		}
	}
	return i + 1
}

// RepeatsName reports whether any object within v has two members of one name, however each is escaped.
func (v Value) RepeatsName() bool {
	if !v.Exists() {
		return false
	}
	repeated, _ := repeats(v.raw, 0, make([][]byte, 0, 64))
	return repeated
}

// repeats uses the spare capacity of names as scratch space.
func repeats(raw []byte, start int, names [][]byte) (repeated bool, end int) {
	if raw[start] != '{' && raw[start] != '[' {
		return false, valueEnd(raw, start)
	}
	end = elements(raw, start, func(i int) int {
		if raw[start] == '{' {
			colon := stringEnd(raw, i)
			names = append(names, unquote(raw[i:colon], markSurrogate))
			i = colon + 1
		}
		inner, end := repeats(raw, i, names[len(names):])
		repeated = repeated || inner
		return end
	})
	return repeated || hasEqual(names), end
}

func hasEqual(names [][]byte) bool {
	if len(names) > 32 {
		slices.SortFunc(names, bytes.Compare)
		return len(slices.CompactFunc(names, bytes.Equal)) < len(names)
	}
	// Most pairs differ in length, so for a few names this beats sorting.
	for i, name := range names {
		for _, earlier := range names[:i] {
			if bytes.Equal(name, earlier) {
				return true
			}
		}
	}
	return false
}

// AppendCanonical appends bytes that are equal for two values exactly when these differ
// in no more than the order of members and the escaping of strings. Numbers count as
// they are written, since no machine type holds them all. The bytes are not JSON.
func (v Value) AppendCanonical(dst []byte) []byte {
	if !v.Exists() {
		return dst
	}
	c := canonical{raw: v.raw, out: dst, members: make([]span, 0, 32)}
	c.value(0)
	return c.out
}

type canonical struct {
	raw, out []byte
	members  []span // of out, for the objects that are still open
}

type span struct{ start, end int }

func (c *canonical) value(start int) (end int) {
	switch c.raw[start] {
	case '{':
		return c.object(start)
	case '[':
		c.out = append(c.out, '[')
		end = elements(c.raw, start, c.value)
		c.out = append(c.out, ']')
	case '"':
		end = stringEnd(c.raw, start)
		text := unquote(c.raw[start:end], markSurrogate)
		c.out = binary.AppendUvarint(append(c.out, '"'), uint64(len(text)))
		c.out = append(c.out, text...)
	default:
		end = valueEnd(c.raw, start)
		c.out = append(append(c.out, c.raw[start:end]...), ',')
	}
	return end
}

func (c *canonical) object(start int) (end int) {
	c.out = append(c.out, '{')
	outer, body := len(c.members), len(c.out)
	end = elements(c.raw, start, func(i int) int {
		from := len(c.out)
		end := c.value(c.value(i) + 1)
		c.members = append(c.members, span{from, len(c.out)})
		return end
	})

	// The members are written again in order behind the output, then moved into place.
	members, tail := c.members[outer:], len(c.out)
	slices.SortFunc(members, func(a, b span) int {
		return bytes.Compare(c.out[a.start:a.end], c.out[b.start:b.end])
	})
	for _, m := range members {
		c.out = append(c.out, c.out[m.start:m.end]...)
	}
	copy(c.out[body:], c.out[tail:])
	c.out, c.members = append(c.out[:tail], '}'), c.members[:outer]
	return end
}

// EachString visits every string of a text that a [Scanner] has passed, in order, with its content and its bounds.
func EachString(text []byte, visit func(content []byte, isName bool, start, end int)) {
	for end := 0; ; {
		start := bytes.IndexByte(text[end:], '"')
		if start < 0 {
			return
		}
		start += end
		end = stringEnd(text, start)
		visit(unquote(text[start:end], escapeSurrogate), end < len(text) && text[end] == ':', start, end)
	}
}
