package msg

import (
	"bytes"
	"encoding/hex"
	"strconv"
	"strings"
	"unicode/utf16"
)

// RichText is what an RTF body says.
type RichText struct {
	// Content is HTML if IsHTML, since Outlook wraps an HTML body in RTF (MS-OXRTFEX). Otherwise it is plain text.
	Content string
	IsHTML  bool
	// Fields holds the instructions of fields, such as HYPERLINK "https://example.com/".
	Fields string
	// HasObject reports an object in the body itself, which is not read.
	HasObject bool
}

// rtfGroup is the state that a pair of braces keeps.
type rtfGroup struct {
	hidden  bool // a table, a picture, or another destination that is not text
	onlyRTF bool // it is there for readers that cannot unwrap the HTML
	field   bool
	// substitutes is how many characters follow a Unicode one, for readers that do not know it.
	substitutes int
}

type rtfReader struct {
	RichText
	rtfGroup
	outer           []rtfGroup
	content, fields strings.Builder
	codePage        int
	// narrow and wide wait for the rest of a character. One of them is empty.
	narrow []byte
	wide   []uint16
	skip   int
	// starred says that the next control word begins a destination which may be ignored.
	starred bool
}

func readRTF(data []byte) RichText {
	r := rtfReader{rtfGroup: rtfGroup{substitutes: 1}}
	for len(data) > 0 {
		b := data[0]
		data = data[1:]
		switch b {
		case '{':
			r.outer = append(r.outer, r.rtfGroup)
		case '}':
			r.flush()
			if last := len(r.outer) - 1; last >= 0 {
				r.rtfGroup, r.outer, r.skip = r.outer[last], r.outer[:last], 0
			}
		case '\\':
			data = r.control(data)
		case '\r', '\n', 0:
		default:
			r.add(b)
		}
	}
	r.flush()
	r.Content, r.Fields = r.content.String(), r.fields.String()
	return r.RichText
}

// control reads what follows a backslash, and returns the rest.
func (r *rtfReader) control(data []byte) []byte {
	afterWord := bytes.TrimLeft(data, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
	if len(afterWord) == len(data) {
		return r.symbol(data)
	}
	rest := bytes.TrimLeft(bytes.TrimPrefix(afterWord, []byte("-")), "0123456789")
	number, err := strconv.Atoi(string(afterWord[:len(afterWord)-len(rest)]))
	if err != nil {
		number = 1 // a switch without a number is on
	}
	word := string(data[:len(data)-len(afterWord)])
	rest = bytes.TrimPrefix(rest, []byte(" "))
	if word == "bin" {
		return rest[min(max(number, 0), len(rest)):]
	}
	r.word(word, number)
	return rest
}

func (r *rtfReader) symbol(data []byte) []byte {
	if len(data) == 0 {
		return nil
	}
	switch data[0] {
	case '\'':
		var b [1]byte
		if n, _ := hex.Decode(b[:], data[1:min(3, len(data))]); n == 1 {
			r.add(b[0])
			return data[3:]
		}
	case '*':
		r.starred = true
	case '\\', '{', '}':
		r.add(data[0])
	case '~':
		r.add(' ')
	case '_':
		r.add('-')
	case '\r', '\n':
		r.add('\n')
	}
	return data[1:]
}

func (r *rtfReader) word(word string, number int) {
	if word == "u" {
		if len(r.narrow) > 0 {
			r.flush()
		}
		r.wide, r.skip = append(r.wide, uint16(number)), r.substitutes
		return
	}
	r.flush()
	switch word {
	case "ansicpg":
		r.codePage = number
	case "uc":
		r.substitutes = number
	case "fromhtml":
		r.IsHTML = true
	case "htmlrtf":
		r.onlyRTF = number != 0
	case "htmltag":
		r.onlyRTF = false
	case "fldinst":
		r.field = true
		r.fields.WriteByte('\n')
	case "objdata":
		r.HasObject, r.hidden = true, true
	case "fonttbl", "colortbl", "stylesheet", "info", "pict":
		r.hidden = true
	case "par", "line", "row":
		r.add('\n')
	case "tab", "cell":
		r.add('\t')
	case "lquote", "rquote":
		r.add('\'')
	case "ldblquote", "rdblquote":
		r.add('"')
	case "endash", "emdash":
		r.add('-')
	default:
		r.hidden = r.hidden || r.starred
	}
	r.starred = false
}

func (r *rtfReader) add(b byte) {
	if r.skip > 0 {
		r.skip--
		return
	}
	if len(r.wide) > 0 {
		r.flush()
	}
	r.narrow = append(r.narrow, b)
}

func (r *rtfReader) flush() {
	if len(r.narrow)+len(r.wide) > 0 && !r.hidden && !r.onlyRTF {
		to := &r.content
		if r.field {
			to = &r.fields
		}
		to.WriteString(decode(r.codePage, r.narrow) + string(utf16.Decode(r.wide)))
	}
	r.narrow, r.wide = r.narrow[:0], r.wide[:0]
}
