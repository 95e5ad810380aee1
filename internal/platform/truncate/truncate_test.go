package truncate

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestEachFunctionAtItsLimit(t *testing.T) {
	for _, c := range []struct{ name, got, want string }{
		{"Bytes within a character", Bytes("naïve", 3), "na"},
		{"Bytes of invalid text", Bytes("a\xffb", 9), "ab"},
		{"LastBytes within a character", LastBytes("naïve", 3), "ve"},
		{"BytesReplacingInvalid", BytesReplacingInvalid("a\xffbï", 4), "a\uFFFDb"},
		{"BytesWithEllipsis that fits", BytesWithEllipsis("naïve", 6), "naïve"},
		{"BytesWithEllipsis within a character", BytesWithEllipsis("naïvety", 6), "na…"},
		{"Runes", Runes("naïve", 3), "naï"},
		{"Runes of invalid text", Runes("a\xffb", 2), "a\xff"},
		{"RunesThenEllipsis that fits", RunesThenEllipsis("naïve", 5), "naïve"},
		{"RunesThenEllipsis", RunesThenEllipsis("naïve", 4), "naïv…"},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, c.got, c.want)
		}
	}
}

func FuzzBytesReplacingInvalidKeepsItsLimit(f *testing.F) {
	f.Add("naïve", uint8(3))
	f.Add("a\xffb\xffc", uint8(5))
	f.Fuzz(func(t *testing.T, text string, limit uint8) {
		cut := BytesReplacingInvalid(text, int(limit))
		// A stray byte becomes a replacement character of three.
		if !utf8.ValidString(cut) || utf8.RuneCountInString(cut) > int(limit) {
			t.Errorf("got %q", cut)
		}
		if utf8.ValidString(text) && (len(cut) > int(limit) || !strings.HasPrefix(text, cut)) {
			t.Errorf("got %q", cut)
		}
	})
}
