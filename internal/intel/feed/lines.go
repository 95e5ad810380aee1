package feed

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
)

// longestLine bounds a line of a list and a row of a table.
const longestLine = 256 * input.KiB

// line is one line of a text, without its end.
type line struct {
	// number counts from 1.
	number int
	text   string
	// recoded says that it was not UTF-8, and has been read as Windows-1252.
	recoded bool
}

// lineReader reads lines that end in LF, CR LF or CR.
type lineReader struct {
	scanner *bufio.Scanner
	number  int
}

func newLineReader(text io.Reader) *lineReader {
	s := bufio.NewScanner(text)
	s.Buffer(make([]byte, 64*input.KiB), int(longestLine))
	s.Split(splitLine)
	return &lineReader{scanner: s}
}

// next returns io.EOF after the last line.
func (r *lineReader) next() (line, error) {
	r.number++
	if r.scanner.Scan() {
		text, recoded := asUTF8(r.scanner.Text())
		return line{r.number, text, recoded}, nil
	}
	if errors.Is(r.scanner.Err(), bufio.ErrTooLong) {
		return line{}, lineTooLong(r.number)
	}
	return line{}, cmp.Or(r.scanner.Err(), io.EOF)
}

func lineTooLong(number int) error {
	return fault.TooLarge("line %d is longer than the limit of %v", number, longestLine)
}

func splitLine(data []byte, atEOF bool) (advance int, token []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	switch {
	case end < 0 && atEOF && len(data) > 0:
		return len(data), data, nil
	case end < 0, !atEOF && string(data[end:]) == "\r":
		return 0, nil, nil
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	}
	return end + 1, data[:end], nil
}

func asUTF8(text string) (valid string, recoded bool) {
	if utf8.ValidString(text) {
		return text, false
	}
	valid, _ = charmap.Windows1252.NewDecoder().String(text) // it takes every byte
	return valid, true
}

// trim also takes off the byte order mark that joining two files leaves, and the end mark of DOS.
func trim(text string) string {
	return strings.TrimSpace(strings.Trim(text, "\ufeff\x1a"))
}
