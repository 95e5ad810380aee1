package jsonscan

import (
	"iter"
	"strconv"
)

// Value is one JSON value, held as compact text. Only a [Scanner] makes one, so its
// methods need not check syntax. The zero Value is an absent one, and every method accepts it.
type Value struct{ raw []byte }

// Exists reports whether the value is there at all. A null is.
func (v Value) Exists() bool { return len(v.raw) > 0 }

// Raw returns the text, which the caller must not change.
func (v Value) Raw() []byte { return v.raw[:len(v.raw):len(v.raw)] }

// IsObject reports whether the value is a JSON object.
func (v Value) IsObject() bool { return v.startsWith('{') }

// Text returns the content of a string. A lone surrogate has no UTF-8 form, so it stays spelt as an escape.
func (v Value) Text() (string, bool) {
	if !v.startsWith('"') {
		return "", false
	}
	return string(unquote(v.raw, escapeSurrogate)), true
}

// Number returns the float64 nearest to a number, which is infinite for one beyond the range.
func (v Value) Number() (float64, bool) {
	if !v.Exists() || (v.raw[0] != '-' && (v.raw[0] < '0' || v.raw[0] > '9')) {
		return 0, false
	}
	n, _ := strconv.ParseFloat(string(v.raw), 64) // the range is all that can be wrong
	return n, true
}

// Bool reports whether the value is true.
func (v Value) Bool() bool { return v.startsWith('t') }

// Get returns the first member of an object with that exact name.
func (v Value) Get(name string) Value {
	for field := range v.Fields() {
		if string(field.Name) == name {
			return field.Value
		}
	}
	return Value{}
}

// Items yields the elements of an array, and nothing for any other value.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if !v.startsWith('[') {
			return
		}
		for i := 1; i < len(v.raw)-1; {
			end := valueEnd(v.raw, i)
			if !yield(Value{v.raw[i:end]}) {
				return
			}
			i = end + 1
		}
	}
}

// Members yields the names and values of an object in order, and nothing for any other value.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for field := range v.Fields() {
			if !yield(string(field.Name), field.Value) {
				return
			}
		}
	}
}

// Field is a member of an object. It shares the object's memory.
type Field struct {
	// Name is unescaped, as by [Value.Text].
	Name  []byte
	Value Value
	// Start and End bound the quoted name, the colon and the value in the object's text.
	Start, End int
}

// Fields is [Value.Members] without an allocation for each name.
func (v Value) Fields() iter.Seq[Field] {
	return func(yield func(Field) bool) {
		if !v.IsObject() {
			return
		}
		for i := 1; i < len(v.raw)-1; {
			colon := stringEnd(v.raw, i)
			end := valueEnd(v.raw, colon+1)
			if !yield(Field{unquote(v.raw[i:colon], escapeSurrogate), Value{v.raw[colon+1 : end]}, i, end}) {
				return
			}
			i = end + 1
		}
	}
}

func (v Value) startsWith(c byte) bool { return len(v.raw) > 0 && v.raw[0] == c }

// valueEnd returns the index after the value that starts at raw[i].
func valueEnd(raw []byte, i int) int {
	for depth := 0; i < len(raw); i++ {
		switch raw[i] {
		case '"':
			i = stringEnd(raw, i) - 1
		case '{', '[':
			depth++
		case '}', ']':
			if depth == 0 {
				return i
			}
			depth--
		case ',':
			if depth == 0 {
				return i
			}
		}
	}
	return i
}

// stringEnd returns the index after the string that starts at raw[i].
func stringEnd(raw []byte, i int) int {
	for i++; ; i += 2 {
		i += plainLength(raw[i:])
		if raw[i] == '"' {
			return i + 1
		}
	}
}
