package feed

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/gabriel-vasile/mimetype"

	"github.com/custody/custody/internal/intel/value"
)

// appearance is what the head of a body looks like. It only ever refuses a body, and never chooses how one is read.
type appearance int

const (
	looksUnknown appearance = iota
	looksBinary
	looksHTML
	looksMarkup
	looksJSON
	looksTable
	looksList
	looksProse
	// looksMixed is prose in which some lines are values.
	looksMixed
)

var (
	markupStart = regexp.MustCompile(`^\s*<(?:\?xml|!--|[A-Za-z][\w:.-]*[\s>])`)
	jsonStart   = regexp.MustCompile(`^\s*(?:\{\s*["}]|\[\s*[{"\]])`)
)

// describe says what a body looks like, and what its sender can do.
func describe(head []byte) (appearance, string) {
	if advice := describeBinary(head); advice != "" {
		return looksBinary, advice
	}
	switch text := string(head); {
	case isHTML(text):
		return looksHTML, "this looks like an HTML page: unless it is an error or a login page, send it with format=text"
	case markupStart.MatchString(text) && strings.Contains(text, "STIX_Package"):
		return looksMarkup, "this looks like STIX 1 XML, which is not read: convert it to STIX 2, as stix2-elevator does"
	case markupStart.MatchString(text):
		return looksMarkup, "this looks like XML, which is not read: export it as JSON or CSV, or take its values with format=text"
	case jsonStart.MatchString(text):
		return looksJSON, "this looks like JSON: send STIX or MISP without a format, or take its values with format=text"
	}
	return describeLines(head)
}

// describeBinary asks for control characters too, since a domain can begin with the letters that mark a kind of file.
func describeBinary(head []byte) string {
	controls := 0
	for _, c := range head {
		if c < '\t' {
			controls++
		}
	}
	if controls == 0 && !bytes.HasPrefix(head, []byte("%PDF-")) && !bytes.HasPrefix(head, []byte(`{\rtf`)) {
		return ""
	}
	switch kind := strings.TrimPrefix(mimetype.Detect(head).Extension(), "."); kind {
	case "zip", "tar", "7z", "rar", "gz", "bz2", "xz", "zst":
		return "this looks like a " + kind + " archive: unpack it, and send each file by itself"
	case "xlsx", "xls", "ods":
		return "this looks like a spreadsheet: save it as CSV, and send that with format=csv"
	case "pdf", "doc", "docx", "odt", "rtf":
		return "this looks like a " + strings.ToUpper(kind) + " document: copy its text, and send that with format=text"
	}
	if 100*controls > len(head) {
		return "this looks like a binary file, not text: to have it analysed, submit it as a sample"
	}
	return ""
}

func describeLines(head []byte) (appearance, string) {
	sample, _ := takeSample(newLineReader(bytes.NewReader(head)).next) // a head is shorter than the longest line
	listedLines, otherLines, tableLines, namesValue := 0, 0, 0, false
	s := findShape(sample)
	hasColumns := s.fit > 0 && (s.agrees || s.dateColumn() >= 0)
	for _, l := range sample {
		values, ok := valuesOfLine(l.text)
		switch {
		case !ok:
			otherLines++
			for range value.Find(l.text) {
				namesValue = true
			}
		case hasColumns && len(values) == 1 && values[0].Kind == value.URL && strings.Contains(values[0].Text, s.separator):
			tableLines++ // a row that begins with a URL would pass for one
		case values != nil:
			listedLines++
		}
	}
	switch {
	case s.fit > 0 && otherLines+tableLines > listedLines && 2*s.fit >= len(s.rows):
		return looksTable, "this looks like CSV: send it with format=csv"
	case listedLines > 0 && listedLines >= otherLines:
		return looksList, "this looks like a list of values: send it with format=list"
	case listedLines > 0:
		return looksMixed, "this looks like prose or a list: send it with format=text or format=list"
	case namesValue:
		return looksProse, "this looks like prose: send it with format=text"
	}
	return looksUnknown, ""
}
