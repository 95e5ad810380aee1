package logs

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/custody/custody/internal/platform/truncate"
)

// table reads the format csv. Each row becomes an object of its cells that are not empty.
type table struct {
	// declared is used instead once the text has shown that it declares its columns, as Zeek and IIS do.
	declared *declaredTable

	row    row
	header [][]byte
	names  columnNames
	// wasted is how much was read in vain for a closing quote, less what has been read well since.
	wasted int
}

// maxWasted is where a table stops looking past a line's end, so that open quotes cannot make it read the rest for each row.
const maxWasted = 16 * maxRecord

func (t *table) step(in *window, out *output) error {
	if t.header == nil && t.declared == nil {
		switch line, _ := firstLine(in.view()); {
		case isBlank(line):
			in.nextLine()
			return nil
		case declaresColumns(in.view()):
			t.declared = newDeclaredTable()
		default:
			return t.readHeader(in)
		}
	}
	if t.declared != nil {
		return t.declared.step(in, out)
	}
	at, text := in.line, in.view()
	if t.wasted > maxWasted {
		_, size := firstLine(text)
		text = text[:size]
	}
	size, lines, why := t.row.split(text)
	if why != "" {
		t.wasted += size
		out.skip(at, why)
		in.nextLine()
		return nil
	}
	// Files that were joined repeat their header.
	if t.row.filled() > 0 && !slices.EqualFunc(t.row.cells, t.header, bytes.Equal) {
		out.begin(at)
		t.write(out)
	}
	in.advance(size, lines)
	t.wasted = max(t.wasted-size, 0)
	return nil
}

func (t *table) write(out *output) {
	before := "{"
	for column, cell := range t.row.cells {
		if len(cell) > 0 {
			out.add(before)
			t.names.write(out, column)
			out.addQuoted(cell)
			before = ","
		}
	}
	out.add("}\n")
}

// columnNames has the JSON that goes before each column's value.
type columnNames [][]byte

func namesOf(header [][]byte) columnNames {
	names := make(columnNames, len(header))
	for column, name := range header {
		if len(name) > 0 {
			names[column] = append(appendQuoted(nil, []byte(truncate.Bytes(string(name), maxName))), ':')
		}
	}
	return names
}

// write gives a column that has no name its number, so that no cell is lost.
func (n columnNames) write(out *output, column int) {
	if column < len(n) && n[column] != nil {
		out.addBytes(n[column])
		return
	}
	out.add(`"`)
	out.text = strconv.AppendInt(out.text, int64(column+1), 10)
	out.add(`":`)
}

// row splits a row into cells, in the memory of the last. Package csv lets one open quote swallow the rows after it,
// and cannot go back to them.
type row struct {
	separator byte
	cells     [][]byte
	unquoted  []byte
}

// maxColumns bounds a row's cells. The last takes all the rest.
const maxColumns = 4096

// split reads the row at the start of text, and returns its size and how many lines it has.
// Of one that must be skipped, it returns how far it has read.
func (r *row) split(text []byte) (size, lines int, skipped cause) {
	r.cells, r.unquoted = r.cells[:0], r.unquoted[:0]
	line, size := firstLine(text)
	line = bytes.TrimPrefix(line, []byte("\ufeff"))
	for more := true; more; {
		var cell []byte
		start := len(r.unquoted)
		inside, quoted := bytes.CutPrefix(bytes.TrimLeft(line, " "), []byte(`"`))
		spans := 0
		for open := quoted; open; {
			if line, open = r.unquote(inside); !open {
				break
			}
			if size == len(text) {
				return size, 0, unclosed(len(text), lines+spans)
			}
			next, nextSize := firstLine(text[size:])
			inside, size, spans = next, size+nextSize, spans+1
			r.unquoted = append(r.unquoted, '\n')
		}
		if cell, more = line, false; len(r.cells) < maxColumns-1 {
			cell, line, more = bytes.Cut(line, []byte{r.separator})
		}
		if spans > 0 && !isBlank(cell) {
			return size, 0, openQuote // what seemed to close it opens a cell of a later row
		}
		if quoted {
			r.unquoted = append(r.unquoted, cell...)
			cell = r.unquoted[start:]
		}
		r.cells, lines = append(r.cells, bytes.TrimFunc(cell, isFiller)), lines+spans
	}
	if size > maxRecord+len("\r\n") {
		return size, 0, overlong
	}
	return size, lines + 1, ""
}

func unclosed(size, lineEnds int) cause {
	if size > maxRecord && lineEnds == 0 {
		return overlong
	}
	return openQuote
}

// unquote keeps a line's part of a quoted cell, and returns what follows the closing quote.
func (r *row) unquote(line []byte) (rest []byte, open bool) {
	for {
		before, after, closed := bytes.Cut(line, []byte(`"`))
		r.unquoted = append(r.unquoted, before...)
		if !bytes.HasPrefix(after, []byte(`"`)) {
			return after, !closed
		}
		r.unquoted, line = append(r.unquoted, '"'), after[1:]
	}
}

func (r *row) filled() (n int) {
	for _, cell := range r.cells {
		if len(cell) > 0 {
			n++
		}
	}
	return n
}
