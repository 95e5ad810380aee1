// Package codepage decodes the text that Windows programs store.
package codepage

import (
	"strconv"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
)

// The code pages that formats name in their specifications.
const (
	UTF16   = 1200
	Western = 1252
)

// labels names the code pages that are not called "windows-" and their number.
var labels = map[int]string{
	866: "ibm866", 932: "shift_jis", 936: "gbk", 949: "euc-kr", 950: "big5",
	10000: "macintosh", 10007: "x-mac-cyrillic", 20866: "koi8-r", 21866: "koi8-u",
	28592: "iso-8859-2", 28595: "iso-8859-5", 28597: "iso-8859-7", 28599: "iso-8859-9", 28605: "iso-8859-15",
	50220: "iso-2022-jp", 51932: "euc-jp", 51949: "euc-kr", 54936: "gb18030", 65001: "utf-8",
}

// Decode returns text as UTF-8. A code page that is not known is read as [Western], which keeps ASCII.
func Decode(page int, text []byte) string {
	decoded, _ := encodingOf(page).NewDecoder().Bytes(text) // these decoders replace what is not valid
	return string(decoded)
}

func encodingOf(page int) encoding.Encoding {
	if page == UTF16 {
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	}
	label, listed := labels[page]
	if !listed {
		label = "windows-" + strconv.Itoa(page)
	}
	if found, err := htmlindex.Get(label); err == nil {
		return found
	}
	return charmap.Windows1252
}
