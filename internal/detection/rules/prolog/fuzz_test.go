package prolog

import (
	"regexp"
	"strconv"
	"testing"

	"github.com/custody/custody/internal/platform/jsonscan"
)

func FuzzAValueCannotLeaveItsTerm(f *testing.F) {
	for _, raw := range []string{`"it's \\ 😀\n\u0000')."`, `"\ud800"`, `-0`, `1e999`, `9223372036854775808`, `true`, `[1]`} {
		f.Add([]byte(raw))
	}
	// The groups are the inside of a quoted atom, and a number, as ISO Prolog has them.
	term := regexp.MustCompile(`^p\((?:'((?:[ -&(-\[\]-~]|\\x[0-9a-f]+\\)*)'|(-?\d+(?:\.\d+e[-+]\d+)?))\)$`)
	escape := regexp.MustCompile(`\\x[0-9a-f]+\\`)
	f.Fuzz(func(t *testing.T, raw []byte) {
		value, err := jsonscan.Parse(raw)
		if err != nil {
			return
		}
		arg, ok := scalar(value)
		if !ok {
			return
		}
		written := string(appendTerm(nil, "p", arg))
		parts := term.FindStringSubmatch(written)
		if parts == nil {
			t.Fatalf("%q is not a term of one argument", written)
		}
		atom := escape.ReplaceAllStringFunc(parts[1], func(escaped string) string {
			code, _ := strconv.ParseInt(escaped[2:len(escaped)-1], 16, 32)
			return string(rune(code))
		})
		if text, isText := arg.(string); isText && atom != string([]rune(text)) {
			t.Fatalf("%q reads back as %q", text, atom)
		}
	})
}
