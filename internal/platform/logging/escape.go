package logging

import (
	"bytes"
	"fmt"
	"io"
)

// controlEscaper escapes the control characters that JSON allows raw, among
// them U+0085, which some readers take for a line end, and U+009B, which starts
// a terminal command. They can occur only inside strings, so the value is unchanged.
type controlEscaper struct{ w io.Writer }

// Write is given one whole entry, and passes it on in one call.
func (e controlEscaper) Write(entry []byte) (int, error) {
	if !bytes.ContainsFunc(entry, isRawControl) {
		return e.w.Write(entry)
	}
	var escaped bytes.Buffer
	for _, r := range string(entry) {
		if isRawControl(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	if _, err := e.w.Write(escaped.Bytes()); err != nil {
		return 0, err
	}
	return len(entry), nil
}

func isRawControl(r rune) bool {
	return r >= 0x7f && r <= 0x9f || r == '\u2028' || r == '\u2029'
}
