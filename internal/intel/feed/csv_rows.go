package feed

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/custody/custody/internal/platform/fault"
)

const mostColumns = 1000

// row is a record of a table, at the line where it begins.
type row struct {
	number           int
	cells            []string
	comment, recoded bool
}

// cell is empty for a column that the row, or the table, lacks.
func (r row) cell(column int) string {
	if column < 0 || column >= len(r.cells) || isPlaceholder(r.cells[column]) {
		return ""
	}
	return r.cells[column]
}

func (r row) filled() (n int) {
	for _, cell := range r.cells {
		if cell != "" {
			n++
		}
	}
	return n
}

func isPlaceholder(cell string) bool {
	return strings.Trim(cell, "-:") == "" ||
		slices.ContainsFunc([]string{"none", "null", "n/a", "nan"}, func(word string) bool { return strings.EqualFold(cell, word) })
}

// rowReader splits lines into cells. Package csv either refuses the spaces and stray quotes of real feeds,
// or lets one open quote silently swallow the rows after it.
type rowReader struct {
	// nextLine returns io.EOF after the last.
	nextLine  func() (line, error)
	separator string
}

// next returns the next row that is not blank, or io.EOF. A comment is split too, since it may be the header.
func (r rowReader) next() (row, error) {
	for {
		first, err := r.nextLine()
		if err != nil {
			return row{}, err
		}
		found := row{number: first.number, recoded: first.recoded}
		text := strings.TrimLeft(first.text, " \ufeff")
		if strings.HasPrefix(text, "#") || (strings.HasPrefix(text, ";") && r.separator != ";") {
			found.comment = true
			for _, cell := range strings.SplitN(strings.TrimLeft(text, text[:1]), r.separator, mostColumns) {
				found.cells = append(found.cells, unquote(cell))
			}
			return found, nil
		}
		if err := r.split(text, &found); err != nil {
			return row{}, err
		}
		if slices.ContainsFunc(found.cells, func(cell string) bool { return !isPlaceholder(cell) }) {
			found.comment = strings.HasPrefix(found.cells[0], "# ") // as a spreadsheet saves one
			return found, nil
		}
	}
}

func (r rowReader) split(text string, into *row) error {
	into.cells = make([]string, 0, min(strings.Count(text, r.separator)+1, mostColumns))
	for size, more := 0, true; more; {
		var quoted, rest string
		if inside, isQuoted := strings.CutPrefix(strings.TrimLeft(text, " "), `"`); isQuoted {
			var err error
			if quoted, text, err = r.quoted(inside, into); err != nil {
				return err
			}
		}
		rest, text, more = strings.Cut(text, r.separator)
		if strings.Contains(quoted, "\n") && trim(rest) != "" {
			return unclosedQuote(into.number) // what seemed to close it opens a cell of a later row
		}
		into.cells = append(into.cells, trim(quoted+rest))
		size += len(quoted) + len(rest)
		if size > int(longestLine) {
			return lineTooLong(into.number)
		}
		if len(into.cells) > mostColumns {
			return fault.TooLarge("line %d has more than the limit of %d columns", into.number, mostColumns)
		}
	}
	return nil
}

// quoted reads a cell from after its opening quote, over as many lines as it has.
func (r rowReader) quoted(text string, of *row) (cell, rest string, err error) {
	var b strings.Builder
	for b.Len() <= int(longestLine) {
		before, after, closed := strings.Cut(text, `"`)
		b.WriteString(before)
		switch {
		case closed && strings.HasPrefix(after, `"`):
			b.WriteByte('"')
			text = after[1:]
		case closed:
			return b.String(), after, nil
		default:
			next, err := r.nextLine()
			if errors.Is(err, io.EOF) {
				return "", "", unclosedQuote(of.number)
			} else if err != nil {
				return "", "", err
			}
			b.WriteByte('\n')
			text, of.recoded = next.text, of.recoded || next.recoded
		}
	}
	return "", "", unclosedQuote(of.number)
}

func unclosedQuote(number int) error {
	return fault.Invalid("line %d opens a quote that is not closed, so the table is broken or cut short", number)
}
