package logs

import (
	"bytes"
	"encoding/hex"
	"regexp"

	"github.com/custody/custody/internal/platform/jsonscan"
	"github.com/custody/custody/internal/platform/truncate"
)

var declaration = regexp.MustCompile(`^(?:#[^\r\n]*[\r\n]+)*#(?:fields\t|separator |Fields: )`)

func declaresColumns(text []byte) bool { return declaration.Match(text) }

// declaredTable reads a log whose comments declare its columns, and may do so again further down: Zeek's, which
// become what Zeek would have written as JSON, and the W3C's, as of IIS. Neither quotes its cells.
type declaredTable struct {
	separator, setSeparator, unset, empty []byte
	// isZeek is set if cells have backslash escapes.
	isZeek bool
	// path is the member that names Zeek's log, or nothing.
	path  []byte
	names columnNames
	types []columnType

	flat      jsonscan.Flat
	unescaped []byte
}

type columnType struct{ list, number, boolean bool }

func newDeclaredTable() *declaredTable {
	return &declaredTable{separator: []byte("\t"), setSeparator: []byte(","), unset: []byte("-"), empty: []byte("(empty)"), isZeek: true}
}

func (d *declaredTable) step(in *window, out *output) error {
	at := in.line
	line, fits := in.nextLine()
	switch line = bytes.TrimPrefix(line, []byte("\ufeff")); {
	case !fits:
		out.skip(at, overlong)
	case isBlank(line):
	case line[0] == '#':
		d.declare(bytes.Clone(line))
	default:
		out.begin(at)
		d.write(out, line)
	}
	return nil
}

func (d *declaredTable) declare(line []byte) {
	if names, ok := bytes.CutPrefix(line, []byte("#Fields: ")); ok {
		*d = declaredTable{separator: []byte(" "), unset: []byte("-"), names: namesOf(bytes.Fields(names))}
		return
	}
	if separator, ok := bytes.CutPrefix(line, []byte("#separator ")); ok && len(separator) > 0 {
		*d = *newDeclaredTable()
		d.separator = bytes.Clone(d.unescape(separator))
		return
	}
	switch name, rest, _ := bytes.Cut(line, d.separator); string(name) {
	case "#set_separator":
		if len(rest) > 0 {
			d.setSeparator = rest
		}
	case "#unset_field":
		d.unset = rest
	case "#empty_field":
		d.empty = rest
	case "#path":
		d.path = appendQuoted([]byte(`"_path":`), []byte(truncate.Bytes(string(rest), maxName)))
	case "#fields":
		d.names, d.types = namesOf(bytes.SplitN(rest, d.separator, maxColumns)), nil
	case "#types":
		d.types = nil
		for _, name := range bytes.SplitN(rest, d.separator, maxColumns) {
			d.types = append(d.types, typeNamed(name))
		}
	}
}

func typeNamed(name []byte) (t columnType) {
	if _, item, isList := bytes.Cut(name, []byte("[")); isList {
		t.list, name = true, bytes.TrimSuffix(item, []byte("]"))
	}
	switch string(name) {
	case "time", "interval", "count", "int", "double", "port":
		t.number = true
	case "bool":
		t.boolean = true
	}
	return t
}

func (d *declaredTable) write(out *output, line []byte) {
	out.add("{")
	start := len(out.text)
	out.addBytes(d.path)
	for column, more := 0, true; more; column++ {
		cell := line
		if more = false; column < maxColumns-1 {
			cell, line, more = bytes.Cut(line, d.separator)
		}
		if len(cell) == 0 || bytes.Equal(cell, d.unset) {
			continue
		}
		if len(out.text) > start {
			out.add(",")
		}
		d.names.write(out, column)
		var t columnType
		if column < len(d.types) {
			t = d.types[column]
		}
		if t.list {
			d.writeList(out, cell, t)
		} else {
			d.writeValue(out, cell, t)
		}
	}
	out.add("}\n")
}

func (d *declaredTable) writeList(out *output, cell []byte, t columnType) {
	out.add("[")
	for more := !bytes.Equal(cell, d.empty); more; {
		var item []byte
		item, cell, more = bytes.Cut(cell, d.setSeparator)
		if d.writeValue(out, item, t); more {
			out.add(",")
		}
	}
	out.add("]")
}

func (d *declaredTable) writeValue(out *output, cell []byte, t columnType) {
	switch {
	case t.boolean && string(cell) == "T":
		out.add("true")
	case t.boolean && string(cell) == "F":
		out.add("false")
	case t.number && d.isNumber(cell):
		out.addBytes(cell)
	case bytes.Equal(cell, d.empty):
		out.add(`""`)
	default:
		out.addQuoted(d.unescape(cell))
	}
}

func (d *declaredTable) isNumber(cell []byte) bool {
	size, err := d.flat.Parse(cell)
	return err == nil && size == len(cell) && d.flat.Nodes[0].Kind == Number
}

// unescape undoes \\ and \x09. What it returns holds until the next call.
func (d *declaredTable) unescape(cell []byte) []byte {
	if !d.isZeek || bytes.IndexByte(cell, '\\') < 0 {
		return cell
	}
	d.unescaped = d.unescaped[:0]
	for len(cell) > 0 {
		c, size := [1]byte{cell[0]}, 1
		if bytes.HasPrefix(cell, []byte(`\\`)) {
			size = 2
		} else if len(cell) >= 4 && bytes.HasPrefix(cell, []byte(`\x`)) {
			if _, err := hex.Decode(c[:], cell[2:4]); err == nil {
				size = 4
			}
		}
		d.unescaped, cell = append(d.unescaped, c[0]), cell[size:]
	}
	return d.unescaped
}
