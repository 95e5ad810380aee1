package office

import (
	"strconv"
	"strings"

	"github.com/custody/custody/internal/platform/lazy"
)

// The marks in Word's text around a field: its instruction, and then the result that was last shown.
const (
	FieldBegin     = '\x13'
	FieldSeparator = '\x14'
	FieldEnd       = '\x15'
)

// Field is an instruction in Word's text, such as HYPERLINK "https://example.org/".
type Field string

// Fields separates a text into what is shown and its fields, which may nest.
// A QUOTE of character codes is spelt out in the field around it, since that is how an instruction is hidden.
func Fields(text string) (shown string, fields []Field) {
	type openField struct {
		instruction []byte
		inResult    bool
	}
	var open []openField
	var body strings.Builder
	for _, b := range []byte(text) {
		last := len(open) - 1
		switch {
		case b == FieldBegin:
			open = append(open, openField{})
		case b == FieldSeparator && last >= 0:
			open[last].inResult = true
		case b == FieldEnd && last >= 0:
			field := Field(open[last].instruction)
			fields, open = append(fields, field), open[:last]
			if last > 0 {
				open[last-1].instruction = append(open[last-1].instruction, field.spelt()...)
			}
		case last >= 0 && !open[last].inResult:
			open[last].instruction = append(open[last].instruction, b)
		default:
			body.WriteByte(max(b, ' ')) // the marks of cells, paragraphs and pictures end a word
		}
	}
	for _, unclosed := range open {
		fields = append(fields, Field(unclosed.instruction))
	}
	return body.String(), fields
}

var fieldWord = lazy.Regexp(`"[^"]*"|[^\s"\x00-\x1f]+`)

// Words returns the field's name in upper case, and its arguments without their quotes and escapes.
func (f Field) Words() (name string, arguments []string) {
	for i, word := range fieldWord().FindAllString(string(f), -1) {
		if word = strings.Trim(word, `"`); i == 0 {
			name = strings.ToUpper(word)
		} else {
			arguments = append(arguments, strings.ReplaceAll(word, `\\`, `\`))
		}
	}
	return name, arguments
}

func (f Field) spelt() (text []byte) {
	name, arguments := f.Words()
	for _, argument := range arguments {
		if code, err := strconv.ParseUint(argument, 0, 7); err == nil && name == "QUOTE" {
			text = append(text, byte(code))
		}
	}
	return text
}
