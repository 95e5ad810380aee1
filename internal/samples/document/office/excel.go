package office

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/custody/custody/internal/platform/lazy"
	"github.com/custody/custody/internal/samples/document/codepage"
)

// Workbook is what an .xls, or one part of an .xlsb, says.
type Workbook struct {
	// Texts are those of cells, and the strings in formulas.
	Texts []string
	// MacroSheets names the sheets of Excel 4 macros.
	MacroSheets []string
	// Automatic has the defined names, such as Auto_Open, at which Excel starts a macro by itself.
	Automatic []string
	// DDE has a program and its arguments for each link of that kind.
	DDE []string
	// Sources are the other workbooks and objects from which it takes values.
	Sources []string
}

var automaticName = lazy.Regexp(`(?i)^(?:_xlnm\.)?auto_(?:open|close|activate|deactivate)`)

// IsAutomaticName reports whether Excel runs the macro at a defined name by itself. It ignores any suffix.
func IsAutomaticName(name string) bool { return automaticName().MatchString(name) }

// The records of [MS-XLS] 2.3 that are read.
const (
	xlsFormula       = 0x006
	xlsDefinedName   = 0x018
	xlsExternalName  = 0x023
	xlsFilePass      = 0x02F
	xlsContinue      = 0x03C
	xlsSheet         = 0x085
	xlsSharedStrings = 0x0FC
	xlsSource        = 0x1AE
	xlsLabel         = 0x204
	xlsString        = 0x207
	xlsBegin         = 0x809
)

// ReadWorkbook parses the Workbook stream of an .xls.
func ReadWorkbook(stream []byte) (w Workbook, err error) {
	const excel95, macroSheet, oleLink = 0x500, 1, 0x10
	var source string
	var old bool
	c := cursor{rest: stream}
	for len(c.rest) >= 4 {
		kind, record := c.u16(), xlsRecord{cursor: cursor{rest: c.take(c.u16())}, old: old}
		for cursorAt(c.rest, 0).u16() == xlsContinue {
			c.u16()
			record.continued = append(record.continued, c.take(c.u16()))
		}
		switch kind {
		case xlsBegin:
			old = old || len(c.rest)+len(record.rest)+4 == len(stream) && record.u16() == excel95
		case xlsFilePass:
			return w, ErrCipher
		case xlsSheet:
			if record.take(5); record.u8() == macroSheet {
				w.MacroSheets = append(w.MacroSheets, record.text(record.u8()))
			}
		case xlsDefinedName:
			if name := record.definedName(); IsAutomaticName(name) {
				w.Automatic = append(w.Automatic, name)
			}
		case xlsSource:
			source = record.source()
			if !strings.Contains(source, "|") {
				w.Sources = append(w.Sources, source)
			}
		case xlsExternalName:
			if program, topic, found := strings.Cut(source, "|"); found && record.u16()&oleLink != 0 {
				w.Sources, source = append(w.Sources, topic), ""
			} else if found {
				w.DDE, source = append(w.DDE, program+" "+topic), ""
			}
		case xlsSharedStrings:
			w.Texts = append(w.Texts, record.sharedStrings()...)
		case xlsLabel:
			record.take(6)
			w.Texts = append(w.Texts, record.text(record.u16()))
		case xlsString:
			w.Texts = append(w.Texts, record.text(record.u16()))
		case xlsFormula:
			w.Texts = append(w.Texts, formulaStrings(record.rest)...)
		}
	}
	return w, c.err
}

// xlsRecord is a record, with those that continue it.
type xlsRecord struct {
	cursor
	continued [][]byte
	// old is set for Excel 95, whose strings have no flags.
	old bool
}

// more moves to the next record once this one is used up, and reports whether any bytes are left.
func (r *xlsRecord) more() bool {
	for len(r.rest) == 0 && len(r.continued) > 0 {
		r.rest, r.continued = r.continued[0], r.continued[1:]
	}
	return len(r.rest) > 0
}

// text reads a string of n characters. Where it goes on in the next record, that says again how wide they are.
func (r *xlsRecord) text(n int) string {
	const wide, phonetic, formatted = 1, 4, 8
	if r.old {
		return codepage.Decode(codepage.Western, r.take(n))
	}
	flags, trailer := r.u8(), 0
	if flags&formatted != 0 {
		trailer += 4 * r.u16()
	}
	if flags&phonetic != 0 {
		trailer += r.u32()
	}
	var text strings.Builder
	for {
		page, width := codepage.Western, 1
		if flags&wide != 0 {
			page, width = codepage.UTF16, 2
		}
		here := min(n, len(r.rest)/width)
		text.WriteString(codepage.Decode(page, r.take(here*width)))
		if n -= here; n == 0 || !r.more() {
			break
		}
		flags = r.u8()
	}
	for trailer > 0 && r.more() {
		trailer -= len(r.take(min(trailer, len(r.rest))))
	}
	return text.String()
}

func (r *xlsRecord) sharedStrings() (texts []string) {
	for r.take(8); r.more(); {
		texts = append(texts, r.text(r.u16()))
	}
	return texts
}

var builtInNames = strings.NewReplacer(
	"\x01", "Auto_Open", "\x02", "Auto_Close", "\x0a", "Auto_Activate", "\x0b", "Auto_Deactivate")

func (r *xlsRecord) definedName() string {
	r.take(3)
	length := r.u8()
	r.take(10)
	return builtInNames.Replace(r.text(length))
}

// source returns the path of another workbook, or a program and its topic with a bar between.
func (r *xlsRecord) source() string {
	r.u16()
	length := r.u16()
	if len(r.rest) == 0 {
		return "" // this workbook, or an add-in
	}
	path, isFile := strings.CutPrefix(r.text(length), "\x01")
	if !isFile {
		return strings.Replace(path, "\x03", "|", 1)
	}
	if url, isURL := strings.CutPrefix(path, "\x05"); isURL && url != "" {
		return string([]rune(url)[1:]) // after its length
	}
	return strings.NewReplacer("\x01@", `\\`, "\x01", "", "\x02", `\`, "\x03", `\`, "\x04", `..\`).Replace(path)
}

// formulaStrings finds what looks like a string among a formula's tokens, which are not otherwise parsed.
func formulaStrings(formula []byte) (texts []string) {
	const stringToken = 0x17
	for {
		_, after, found := bytes.Cut(formula, []byte{stringToken})
		if formula = after; !found {
			return texts
		}
		if len(after) > 2 && after[1] <= 1 {
			record := xlsRecord{cursor: cursor{rest: after}}
			texts = append(texts, record.text(record.u8()))
		}
	}
}

// ReadBinaryPart parses one part of an .xlsb ([MS-XLSB] 2.1.4). Its sheets and sources are in the package's relationships.
func ReadBinaryPart(part []byte) (w Workbook, err error) {
	const inlineString, formulaString, sharedString, definedName, source, ddeSource = 6, 8, 19, 39, 360, 1
	c := cursor{rest: part}
	for len(c.rest) > 0 {
		kind, record := c.varint(), cursor{rest: c.take(c.varint())}
		textAfter := func(skipped int) string {
			record.take(skipped)
			return record.utf16(record.u32())
		}
		switch kind {
		case inlineString, formulaString:
			w.Texts = append(w.Texts, textAfter(8))
		case sharedString:
			w.Texts = append(w.Texts, textAfter(1))
		case definedName:
			if name := textAfter(9); IsAutomaticName(name) {
				w.Automatic = append(w.Automatic, name)
			}
		case source:
			if record.u16() == ddeSource {
				w.DDE = append(w.DDE, textAfter(0)+" "+textAfter(0))
			}
		}
		err = cmp.Or(err, record.err)
	}
	return w, cmp.Or(err, c.err)
}

// varint reads up to four bytes of seven bits each.
func (c *cursor) varint() (n int) {
	for shift := 0; shift < 28; shift += 7 {
		b := c.u8()
		if n |= b & 0x7F << shift; b < 0x80 {
			break
		}
	}
	return n
}
