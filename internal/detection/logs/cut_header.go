package logs

import (
	"bytes"
	"net/netip"
	"slices"

	"github.com/custody/custody/internal/platform/fault"
)

const (
	// separators are in the order of how rare they are within cells.
	separators = "\t|;,"
	// oneColumn is the separator of a table that has none. No line holds it.
	oneColumn = '\n'
	// sampleRows is how many rows are looked at to find the separator and the header.
	sampleRows = 50
)

// sampled is the outline of a row that is not blank.
type sampled struct {
	offset, linesBefore int
	cells, filled       int
}

// readHeader finds the separator, and moves past the header and any title above it.
func (t *table) readHeader(in *window) error {
	text := in.view()
	t.row.separator = findSeparator(text)
	rows := sample(text, t.row.separator)
	if len(rows) == 0 {
		return fault.Invalid("the table has no header that can be read at line %d: send other text with format=lines", in.line)
	}
	header := findHeader(rows)
	size, lines, _ := t.row.split(text[header.offset:])
	if slices.ContainsFunc(t.row.cells, isData) {
		return fault.Invalid("line %d holds data where the names of the columns should be: add a header, or send it with format=lines",
			in.line+header.linesBefore)
	}
	if bytes.HasPrefix(t.row.cells[0], []byte(`{"`)) {
		return fault.Invalid("this looks like JSON: send it with format=json")
	}
	for _, cell := range t.row.cells {
		t.header = append(t.header, bytes.Clone(cell))
	}
	t.row.cells[0] = bytes.TrimLeft(t.row.cells[0], "# ")
	t.names = namesOf(t.row.cells)
	in.advance(header.offset+size, header.linesBefore+lines)
	return nil
}

func sample(text []byte, separator byte) (rows []sampled) {
	r := row{separator: separator}
	for offset, before, skips := 0, 0, 0; offset < len(text) && len(rows)+skips < sampleRows; {
		size, lines, skipped := r.split(text[offset:])
		if skipped != "" {
			_, size = firstLine(text[offset:])
			lines, skips = 1, skips+1
		} else if r.filled() > 0 {
			rows = append(rows, sampled{offset, before, len(r.cells), r.filled()})
		}
		offset, before = offset+size, before+lines
	}
	return rows
}

// findSeparator takes the one that splits the most rows into the same number of cells.
func findSeparator(text []byte) byte {
	best, bestWidth, bestCount := byte(oneColumn), 0, 0
	for _, separator := range []byte(separators) {
		rows := sample(text, separator)
		width, count := usualWidth(rows)
		split := slices.DeleteFunc(slices.Clone(rows), func(r sampled) bool { return r.cells == 1 })
		// Rows that it does not split are a title only if they are few, or all at the top.
		likely := 2*len(split) > len(rows) || count > 1 && rows[len(rows)-len(split)] == split[0]
		if likely && (count > bestCount || count == bestCount && width > bestWidth) {
			best, bestWidth, bestCount = separator, width, count
		}
	}
	return best
}

// usualWidth returns the commonest number of cells above one, and how many rows have it.
func usualWidth(rows []sampled) (width, count int) {
	counts := map[int]int{}
	for _, r := range rows {
		counts[r.cells]++
		if n := counts[r.cells]; r.cells > 1 && (n > count || n == count && r.cells > width) {
			width, count = r.cells, n
		}
	}
	return width, count
}

// findHeader returns the first row that is as wide as the rest. A title is narrower, or padded with empty cells.
func findHeader(rows []sampled) sampled {
	width, _ := usualWidth(rows)
	byFilled := slices.SortedFunc(slices.Values(rows), func(a, b sampled) int { return a.filled - b.filled })
	median := byFilled[len(rows)/2].filled
	return rows[slices.IndexFunc(rows, func(r sampled) bool {
		return (r.filled > 1 || width == 0 || byFilled[len(rows)-1].filled == 1) &&
			(r.filled >= median || r.cells >= width && 3*r.filled > 2*median)
	})]
}

func isData(cell []byte) bool {
	_, isTime := parseTime(cell)
	_, err := netip.ParseAddr(string(cell))
	return isTime || err == nil || bytes.Contains(cell, []byte("://"))
}
