package feed

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/truncate"
)

const (
	// separators are in the order of how rare they are within cells.
	separators = "\t|;,"
	// oneColumn is the separator of a table that has none. No line holds it.
	oneColumn = "\n"
)

// shape is what the first lines of a table show of the whole.
type shape struct {
	separator string
	// header is nil if there is none.
	header []string
	// rows are the first rows under it, and start is the first line that can hold one.
	rows  []row
	start int
	// fit is the number of rows that have a value and several cells, and agrees is set if one is as wide as the header.
	fit    int
	agrees bool
	// tooWide is the refusal of a row that some separator cuts into too many cells.
	tooWide error
}

// findShape tries each separator. Of two that fit as well, the first wins.
func findShape(sample []line) shape {
	var best shape
	var tooWide error
	for _, separator := range separators {
		s := shapeWith(string(separator), sample)
		tooWide = cmp.Or(tooWide, s.tooWide)
		if (s.agrees && !best.agrees) || (s.agrees == best.agrees && s.fit > best.fit) {
			best = s
		}
	}
	if best.fit == 0 {
		best = shapeWith(oneColumn, sample)
	}
	best.tooWide = tooWide
	return best
}

func shapeWith(separator string, sample []line) shape {
	s := shape{separator: separator}
	all, err := rowsOf(sample, separator)
	if fault.KindOf(err) == fault.KindTooLarge {
		s.tooWide = err
	}
	valued := slices.DeleteFunc(slices.Clone(all), func(r row) bool { return !r.hasValue() })
	width, first := usualWidth(valued), len(all)
	if len(valued) > 0 {
		s.start = valued[0].number
		// A title may have a value, such as the publisher's site, but it is narrower than the rows.
		first = slices.IndexFunc(all, func(r row) bool { return 2*r.filled() > width && r.hasValue() })
	}
	if header, ok := findHeader(all[:first], width); ok {
		s.header, s.start = header.cells, header.number+1
	}
	s.rows = slices.DeleteFunc(all, func(r row) bool { return r.comment || r.number < s.start })
	for _, r := range valued {
		if len(r.cells) > 1 {
			s.fit++
			s.agrees = s.agrees || len(r.cells) == len(s.header)
		}
	}
	if !s.agrees && 2*s.fit <= len(valued) {
		s.fit = 0 // a few URLs have this character
	}
	return s
}

// rowsOf also returns what ended the rows. A broken quote may be only the end of the sample or the wrong separator.
func rowsOf(sample []line, separator string) (all []row, end error) {
	rows := rowReader{replay(sample, func() (line, error) { return line{}, io.EOF }), separator}
	for {
		r, err := rows.next()
		if err != nil {
			return all, err
		}
		all = append(all, r)
	}
}

func (r row) hasValue() bool { return !r.comment && slices.ContainsFunc(r.cells, plainlyValue) }

// usualWidth is the median number of cells that are filled.
func usualWidth(rows []row) int {
	if len(rows) == 0 {
		return 1
	}
	var widths []int
	for _, r := range rows {
		widths = append(widths, r.filled())
	}
	slices.Sort(widths)
	return widths[len(widths)/2]
}

// findHeader chooses among the rows and comments above the data: the fullest, then one with a usual name, then the nearest.
func findHeader(above []row, width int) (header row, found bool) {
	best := 0
	for _, r := range above {
		named := slices.ContainsFunc(r.cells, isUsualName)
		if 2*r.filled() <= width || slices.ContainsFunc(r.cells, isData) || (r.comment && !named && (width == 1 || r.filled() < width)) {
			continue
		}
		rank := 2 * min(r.filled(), width)
		if named {
			rank++
		}
		if rank >= best {
			header, best = r, rank
		}
	}
	return header, best > 0
}

func isData(cell string) bool {
	return plainlyValue(cell) || (cell != "" && !strings.ContainsFunc(cell, unicode.IsLetter) && strings.ContainsAny(cell, "0123456789")) ||
		isDate(cell)
}

func isUsualName(cell string) bool {
	switch plainName(cell) {
	case "ip", "ipaddress", "dstip", "address", "domain", "host", "hostname", "url", "email", "hash", "md5", "sha1", "sha256",
		"indicator", "ioc", "iocvalue", "value", "type", "date", "firstseen", "dateadded", "tags":
		return true
	}
	return false
}

// plainName makes one name of First Seen, first_seen and firstSeen.
func plainName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

func (s shape) width() int {
	width := len(s.header)
	for _, r := range s.rows {
		width = max(width, len(r.cells))
	}
	return width
}

// named returns the first column that has the first of some plain names, or -1.
func (s shape) named(names ...string) int {
	for _, name := range names {
		if at := slices.IndexFunc(s.header, func(cell string) bool { return plainName(cell) == name }); at >= 0 && name != "" {
			return at
		}
	}
	return -1
}

// column finds one by its name or its number, or returns -1.
func (s shape) column(wanted string) int {
	if number, err := strconv.Atoi(wanted); err == nil && number >= 1 && number <= s.width() {
		return number - 1
	}
	return s.named(plainName(wanted))
}

// nameOf returns what [shape.column] finds a column by.
func (s shape) nameOf(column int) string {
	if column < len(s.header) && len(s.header[column]) <= longestName && s.column(s.header[column]) == column {
		return s.header[column]
	}
	return strconv.Itoa(column + 1)
}

// count returns how many of a column's cells pass a test, and how many are filled.
func (s shape) count(column int, test func(cell string) bool) (passed, filled int) {
	for _, r := range s.rows {
		if cell := r.cell(column); cell != "" {
			filled++
			if test(cell) {
				passed++
			}
		}
	}
	return passed, filled
}

// valueColumns returns those whose filled cells are mostly values. If there are none, it returns those that have any.
func (s shape) valueColumns() []int {
	var mostly, some []int
	for column := range s.width() {
		values, filled := s.count(column, plainlyValue)
		citesNowAndThen := column == s.named("reference", "references") && 2*values <= len(s.rows)
		if 2*values > filled && !citesNowAndThen {
			mostly = append(mostly, column)
		} else if values > 0 {
			some = append(some, column)
		}
	}
	if mostly == nil {
		return some
	}
	return mostly
}

// valueColumn returns the wanted column, or else the only one that holds values.
func (s shape) valueColumn(wanted string) (int, error) {
	if at := s.column(wanted); at >= 0 {
		return at, nil
	}
	candidates := s.valueColumns()
	switch {
	case len(candidates) == 0 && s.tooWide != nil:
		return 0, s.tooWide
	case len(candidates) == 0:
		return 0, fault.Invalid("no column of the table holds addresses, ranges, domains, URLs, mail addresses or hashes")
	case wanted != "":
		return 0, fault.Invalid("the table has no column %q; values are in %s", truncate.RunesThenEllipsis(wanted, longestName), s.list(candidates))
	case len(candidates) > 1:
		return 0, fault.Invalid("several columns hold values: %s; choose one with column=", s.list(candidates))
	}
	return candidates[0], nil
}

const (
	longestName = 100
	mostListed  = 20
)

func (s shape) list(columns []int) string {
	var names []string
	for _, column := range columns[:min(len(columns), mostListed)] {
		names = append(names, s.nameOf(column))
	}
	if more := len(columns) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, ", ")
}

// dateColumn prefers the time when a value was first seen, and never takes the end of its life. It returns -1 for none.
func (s shape) dateColumn() int {
	best, bestRank := -1, 0
	for column := range s.width() {
		var name string
		if column < len(s.header) {
			name = plainName(s.header[column])
		}
		has := func(parts ...string) bool {
			return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
		}
		rank := 0
		switch {
		case has("expir", "until", "enddate", "endtime", "validto"):
		case has("first", "added", "creat", "validfrom"):
			rank = 3
		case has("last", "modified", "updated"):
			rank = 1
		case has("dat", "time", "seen") || name == "":
			rank = 2
		}
		if rank <= bestRank {
			continue
		}
		// Without a name to go by, a number is more likely an id.
		dates, filled := s.count(column, func(cell string) bool { return isDate(cell) && (name != "" || !isNumber(cell)) })
		if 2*dates > filled || (filled > 0 && name == "date") {
			best, bestRank = column, rank
		}
	}
	return best
}
