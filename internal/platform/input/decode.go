package input

import (
	"bytes"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// Decode returns the text of r as UTF-8 without a byte order mark.
//
// UTF-16 and UTF-32 are recognised by their mark, or else by the zero bytes of
// ASCII at the start. Anything else passes untouched, valid UTF-8 or not.
// Nothing is read from r before the first Read.
func Decode(r io.Reader) io.Reader { return &decoder{source: r} }

type decoder struct {
	source  io.Reader
	decoded io.Reader
}

func (d *decoder) Read(p []byte) (int, error) {
	if d.decoded == nil {
		d.decoded = newUTF8Reader(d.source)
	}
	return d.decoded.Read(p)
}

func newUTF8Reader(r io.Reader) io.Reader {
	// Not io.ReadFull, which reports a short text and a broken source with the same error.
	head, err := io.ReadAll(io.LimitReader(r, 4))
	if err != nil {
		r = errorReader{err}
	}
	enc, mark := detectEncoding(head)
	r = io.MultiReader(bytes.NewReader(head[mark:]), r)
	if enc == nil {
		return r
	}
	return enc.NewDecoder().Reader(r)
}

// detectEncoding returns the encoding that the first four bytes show, nil for UTF-8, and the length of its mark.
func detectEncoding(head []byte) (enc encoding.Encoding, mark int) {
	zeros := make([]byte, len(head))
	for i, b := range head {
		zeros[i] = 'x'
		if b == 0 {
			zeros[i] = '0'
		}
	}
	switch shape := string(zeros); {
	case bytes.HasPrefix(head, []byte("\xef\xbb\xbf")):
		return nil, 3
	case string(head) == "\xff\xfe\x00\x00":
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), 4
	case string(head) == "\x00\x00\xfe\xff":
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), 4
	case bytes.HasPrefix(head, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), 2
	case bytes.HasPrefix(head, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), 2
	case shape == "x000":
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), 0
	case shape == "000x":
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), 0
	case shape == "x0x0":
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), 0
	case shape == "0x0x":
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), 0
	}
	return nil, 0
}

// errorReader repeats an error that its source might report only once.
type errorReader struct{ err error }

func (f errorReader) Read([]byte) (int, error) { return 0, f.err }
