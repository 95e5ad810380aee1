package pdftext

import (
	"strings"
	"testing"
	"unicode/utf8"
)

const unicodeMap = `2 beginbfchar <01> <fb01> <02> <d83d de00> endbfchar 2 beginbfrange <03> <04> [<0078> <0079>] <05> <07> <0061> endbfrange`

var drawings = map[string]string{
	`(a\(b\) (c)\056) Tj`:                                   "a(b) (c).",
	`<01 03 04 07 02> Tj`:                                   "fixyc😀",
	`[(a) 20 (b) -400 (c)] TJ`:                              "ab c",
	`(a) Tj 5 0 Td (b) Tj 9 0 Td (c) Tj 0 -9 Td (d) Tj`:     "ab c d",
	`(a) Tj ET BT 1 0 0 1 5 0 Tm (b) Tj (c) '`:              "ab c",
	"(a) Tj % (b) Tj\nBI /W 1 ID ((\xff EI (c) Tj (cut off": "ac",
}

func read(content, cmap string, twoBytes bool) string {
	font := &Font{DefaultWidth: 500, TwoBytes: twoBytes}
	font.SetUnicodeMap([]byte(cmap))
	return Text([]byte("BT /F 10 Tf "+content), func(string) *Font { return font })
}

func TestText(t *testing.T) {
	for content, want := range drawings {
		if got := strings.Join(strings.Fields(read(content, unicodeMap, false)), " "); got != want {
			t.Errorf("%q reads %q, want %q", content, got, want)
		}
	}
}

func FuzzText(f *testing.F) {
	for content := range drawings {
		f.Add(content, unicodeMap, false)
	}
	f.Fuzz(func(t *testing.T, content, cmap string, twoBytes bool) {
		if text := read(content, cmap, twoBytes); !utf8.ValidString(text) {
			t.Errorf("%q is not UTF-8", text)
		}
	})
}
