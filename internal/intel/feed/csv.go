package feed

import (
	"cmp"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
)

const formCSV stix.Form = "csv"

// The shape of a table is found from this much of its start.
const (
	sampleLines = 1000
	sampleBytes = input.MiB
)

// csvFormat reads a table in which one column holds values.
func csvFormat() format {
	return format{
		name:    CSV,
		forms:   []stix.Form{formCSV},
		refuses: []appearance{looksBinary, looksMarkup, looksHTML, looksJSON},
		survey: func(text io.Reader, o Options, l stix.Limits) (stix.Layout, error) {
			t := csvTable{wanted: o.Column}
			n, err := count(indicatorEntries(t.read(text), o, 0), l)
			return stix.Layout{Form: formCSV, Count: n, Column: t.valueName}, err
		},
		entries: func(text io.Reader, layout stix.Layout, o Options, _ stix.Limits, from int) iter.Seq2[stix.Entry, error] {
			t := csvTable{wanted: cmp.Or(layout.Column, o.Column)}
			return indicatorEntries(t.read(text), o, from)
		},
	}
}

// csvTable is a table that is being read. A column that it lacks is -1.
type csvTable struct {
	wanted string

	shape
	valueName                        string
	values, types, dates, tags, tlps int
	order                            input.DateOrder
}

func (t *csvTable) read(text io.Reader) iter.Seq2[listed, error] {
	return func(yield func(listed, error) bool) {
		s := newLineReader(text)
		sample, err := takeSample(s.next)
		if err == nil {
			err = t.findColumns(sample)
		}
		rows := rowReader{replay(sample, s.next), t.separator}
		for err == nil {
			var r row
			if r, err = rows.next(); err != nil || t.passesOver(r) {
				continue
			}
			values, item := t.readRow(r)
			if item.rejection != nil && !yield(item, nil) {
				return
			}
			for _, item.Value = range values {
				if !yield(item, nil) {
					return
				}
			}
		}
		if !errors.Is(err, io.EOF) {
			yield(listed{}, err)
		}
	}
}

func takeSample(next func() (line, error)) (sample []line, _ error) {
	for size := 0; len(sample) < sampleLines && size < int(sampleBytes); {
		l, err := next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		sample, size = append(sample, l), size+len(l.text)
	}
	return sample, nil
}

// replay returns the lines of a sample, and then the rest.
func replay(sample []line, rest func() (line, error)) func() (line, error) {
	return func() (first line, _ error) {
		if len(sample) == 0 {
			return rest()
		}
		first, sample = sample[0], sample[1:]
		return first, nil
	}
}

func (t *csvTable) findColumns(sample []line) (err error) {
	t.shape = findShape(sample)
	if t.isEmpty(sample) {
		t.start, t.values = len(sample)+1, -1
		return nil
	}
	if t.values, err = t.valueColumn(t.wanted); err != nil {
		return err
	}
	t.valueName = t.nameOf(t.values)
	t.dates, t.tlps = t.dateColumn(), t.named("tlp", "tlplevel")
	t.types = t.named("type", "indicatortype", "ioctype")
	t.tags = t.named("tags", "tag", "labels", "label", "malware", "threat", "category")
	t.order = orderOf(t.rows, t.dates)
	return nil
}

// isEmpty holds for comments and a header alone, as a feed sends when it has nothing to say. An error's one line is no header.
func (t *csvTable) isEmpty(sample []line) bool {
	rows, _ := rowsOf(sample, oneColumn)
	rows = slices.DeleteFunc(rows, func(r row) bool { return r.comment })
	switch {
	case len(rows) > 1 || len(sample) == sampleLines || slices.ContainsFunc(t.rows, row.hasValue):
		return false
	case len(rows) == 0:
		return !slices.ContainsFunc(sample, func(l line) bool { return strings.HasPrefix(l.text, `"`) })
	}
	names := strings.FieldsFunc(rows[0].cells[0], func(r rune) bool { return strings.ContainsRune(separators, r) })
	return slices.ContainsFunc(names, func(name string) bool { return isUsualName(name) || plainName(name) == plainName(t.wanted) })
}

// passesOver holds for titles and comments, and for the header where it comes again, as in files that were joined.
func (t *csvTable) passesOver(r row) bool {
	return r.comment || r.number < t.start || slices.Equal(r.cells, t.header)
}

// readRow returns a row's values, and what it says of each of them.
func (t *csvTable) readRow(r row) ([]value.Value, listed) {
	reject := func(code, cause string) ([]value.Value, listed) {
		return nil, listed{rejection: rejectLine(code, r.number, cause)}
	}
	values := valuesOf(r.cell(t.values))
	switch {
	case r.cell(t.values) == "":
		return reject(notAValue, "column "+t.valueName+" is empty")
	case values == nil:
		return reject(notAValue, "column "+t.valueName+" is "+noValue)
	case values[0].Kind != value.Hash && isTypeOfName(r.cell(t.types)):
		return reject(notAValue, "its type says that it is the name of a file, a process or a mutex")
	case values[0].Kind == value.URL && t.header != nil && r.cell(len(t.header)) != "":
		return reject(malformedRow, "it has more cells than the header, so its URL may be cut; put the URL in quotes")
	}
	item := listed{tags: tagsOf(r.cell(t.tags)), recoded: r.recoded}
	var err error
	if cell := r.cell(t.tlps); cell != "" {
		if item.level, err = stix.ParseTLP("its TLP", cell); err != nil {
			return reject(unreadableTLP, fault.Message(err))
		}
	}
	for _, tag := range item.tags {
		if level, err := stix.ParseTLP("tag", tag); err == nil && strings.Contains(tag, ":") {
			item.level = max(item.level, level)
		}
	}
	if cell := r.cell(t.dates); cell != "" {
		if item.date, err = input.Date(cell, t.order); err != nil {
			item.warning = rejectLine(unreadableDate, r.number, err.Error()+", so the indicator has none; write it as 2026-01-31")
		}
	}
	return values, item
}

// isTypeOfName keeps a file such as invoice.zip from being blocked as a domain.
func isTypeOfName(cell string) bool {
	return slices.Contains([]string{"file", "filename", "filepath", "path", "process", "processname", "mutex"}, plainName(cell))
}

// tagsOf sorts them, so that another order is no new version.
func tagsOf(cell string) (tags []string) {
	for tag := range strings.FieldsFuncSeq(cell, func(r rune) bool { return r == ',' || r == ';' || r == '|' || r == '\n' }) {
		if tag = trim(tag); tag != "" {
			tags = append(tags, tag)
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}
