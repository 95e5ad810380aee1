package logs

import (
	"bytes"

	"github.com/custody/custody/internal/platform/jsonscan"
)

const jsonSpace = " \t\r\n"

// objects reads the format json: objects, lists of them and CloudTrail's {"Records": […]}, in any mixture and layout.
type objects struct {
	flat jsonscan.Flat
	// inList is set between the brackets of a list of records, and wrapped if that is a member of an object.
	inList, wrapped bool
	// lastLine is the line of the last record, and indent the white space before the first on that line.
	lastLine, indent int
}

func (o *objects) step(in *window, out *output) error {
	indent := passFiller(in)
	text := in.view()
	if len(text) == 0 {
		return nil
	}
	firstOnLine := in.line != o.lastLine
	if firstOnLine {
		o.lastLine, o.indent = in.line, indent
	}
	if o.inList && text[0] == ']' {
		o.closeList(in, out)
		return nil
	}
	if size := listOpening(text); size > 0 && !o.inList {
		o.inList, o.wrapped = true, text[0] == '{'
		in.pass(size)
		return nil
	}
	if firstOnLine && !o.inList {
		if line, size := wholeLine(text); size > 0 {
			out.begin(in.line)
			out.addBytes(line)
			out.add("\n")
			in.advance(size, 1)
			return nil
		}
	}
	o.record(in, out)
	return nil
}

// passFiller moves to the next record, and returns how far its line is indented.
func passFiller(in *window) (indent int) {
	for text := in.view(); len(text) > 0; text = in.view() {
		switch c := text[0]; {
		case c == '\n':
			in.advance(1, 1)
			indent = 0
		case c <= ' ' || c == ',':
			in.advance(1, 0)
			indent++
		case c == 0xef && bytes.HasPrefix(text, []byte("\ufeff")):
			in.advance(len("\ufeff"), 0)
		default:
			return indent
		}
	}
	return indent
}

// listOpening returns the size of what opens a list of records, or zero. A line of text such as "[INFO] up" opens none.
func listOpening(text []byte) int {
	rest := text
	if text[0] == '{' {
		for _, token := range [...]string{"{", `"Records"`, ":"} {
			if len(rest) < len(token) || string(rest[:len(token)]) != token {
				return 0
			}
			rest = trimSpace(rest[len(token):])
		}
	}
	if len(rest) == 0 || rest[0] != '[' {
		return 0
	}
	if first := trimSpace(rest[1:]); len(first) > 0 && first[0] != '{' && first[0] != ']' {
		return 0
	}
	return len(text) - len(rest) + 1
}

func trimSpace(text []byte) []byte {
	for len(text) > 0 && text[0] <= ' ' {
		text = text[1:]
	}
	return text
}

// wholeLine finds the usual record without parsing it, which is left to the reader: a line in braces, before another.
// No value can hold a closing brace, a line's end and an opening brace in a row, so a record must end there.
func wholeLine(text []byte) (line []byte, size int) {
	end := bytes.IndexByte(text, '\n')
	if end < 2 || end > maxRecord || text[0] != '{' || end+1 < len(text) && text[end+1] != '{' {
		return nil, 0
	}
	if line = bytes.TrimSuffix(text[:end], []byte("\r")); line[len(line)-1] != '}' {
		return nil, 0
	}
	return line, end + 1
}

// record parses an object to find its end, and puts it on one line.
func (o *objects) record(in *window, out *output) {
	text := in.view()
	if text[0] != '{' {
		out.skip(in.line, notObject)
		o.passBroken(in, 0)
		return
	}
	size, err := o.flat.Parse(text[:min(len(text), maxRecord)])
	if err != nil {
		why := causeOf(err)
		if why == cutShort && len(text) > maxRecord {
			why = overlong
		}
		out.skip(in.line, why)
		o.passBroken(in, 0)
		return
	}
	out.begin(in.line)
	for line := range bytes.Lines(text[:size]) {
		out.addBytes(bytes.Trim(line, jsonSpace)) // no string spans lines
	}
	out.add("\n")
	in.pass(size)
}

func (o *objects) closeList(in *window, out *output) {
	o.inList = false
	if in.advance(1, 0); !o.wrapped {
		return
	}
	passFiller(in)
	switch text := in.view(); {
	case len(text) == 0:
	case text[0] == '}':
		in.advance(1, 0)
	case text[0] == '"':
		out.skip(in.line, afterList)
		o.passBroken(in, 1)
	}
}

// passBroken moves past what could not be read, from within depth brackets. It goes by the brackets, which finds the
// next record of a list on one line, and by the layout, which finds it when they do not balance.
func (o *objects) passBroken(in *window, depth int) {
	bracketed := depth > 0 || in.view()[0] == '{'
	var quoted, escaped bool
	for first := true; ; first = false {
		text := in.view()
		if len(text) == 0 {
			return
		}
		switch c := text[0]; {
		case c == '\n':
			if depth == 0 || !bracketed || !o.continues(text[1:]) {
				return
			}
			quoted, escaped = false, false
			in.line++
		case escaped:
			escaped = false
		case quoted:
			quoted, escaped = c != '"', c == '\\'
		case depth == 0 && !first && (c == '{' && (bracketed || o.inList) || o.inList && (c == ',' || c == ']')):
			return
		case c == '"':
			quoted = true
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth = max(depth-1, 0)
		}
		in.advance(1, 0)
	}
}

// continues reports whether the line at the start of text looks like more of the record above it.
func (o *objects) continues(text []byte) bool {
	rest := bytes.TrimLeft(text, " \t")
	if len(rest) == 0 {
		return false
	}
	indent := len(text) - len(rest)
	return indent > o.indent || indent == o.indent && (rest[0] == '}' || rest[0] == '"')
}
