package archive

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/custody/custody/internal/platform/truncate"
)

const (
	maxName = 1 << 10
	// longestPath bounds a link's target. A "link" with more content is a file, or it would be a place to hide.
	longestPath = 4096
)

// decodeName goes by the bytes, as many writers use UTF-8 without saying so. A long name keeps its end.
func decodeName(name string) string {
	if !utf8.ValidString(name) {
		name = decodeLegacyName(name)
	}
	name = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return '_'
		}
		return r
	}, name)
	return truncate.LastBytes(name, maxName)
}

// decodeLegacyName shows a name of unknown code page in zip's default, 437, which has a character for every byte.
// In Shift-JIS, GBK and Big5 a backslash may be the second byte of a character. So after a byte outside ASCII it
// becomes a full-width one, which separates no folders, and from which the byte can still be recovered.
func decodeLegacyName(raw string) string {
	var name strings.Builder
	for i, b := range []byte(raw) {
		if b == '\\' && i > 0 && raw[i-1] >= utf8.RuneSelf {
			name.WriteRune('＼')
		} else {
			name.WriteRune(charmap.CodePage437.DecodeByte(b))
		}
	}
	return name.String()
}
