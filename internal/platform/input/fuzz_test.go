package input_test

import (
	"bytes"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
)

func FuzzWhatIsAcceptedReadsBack(f *testing.F) {
	for _, typed := range []string{
		"2026-01-31 09:30 +0530", "9999-12-31T23:59:59-01:00", "0000-01-01", "120", "256MiB", "9007199254740992 k",
		"{0B7A1C52-55F1-4F0E-9A57-3C1D7E20AA01}", "\ufeffyes", "é\xff\x00",
	} {
		f.Add(typed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		accepted := func(err error) bool {
			if err != nil && fault.KindOf(err) != fault.KindInvalid {
				t.Fatalf("not the caller's fault: %v", err)
			}
			return err == nil
		}
		if at, err := input.Time("at", typed); accepted(err) {
			if again, err := input.Time("at", at.Format(time.RFC3339Nano)); err != nil || !again.Equal(at) {
				t.Errorf("%v reads back as %v, %v", at, again, err)
			}
		}
		if sequence, _, err := input.Moment("at", typed); accepted(err) && sequence < 0 {
			t.Errorf("the sequence is %d", sequence)
		}
		var size, again input.Size
		if accepted(size.UnmarshalText([]byte(typed))) &&
			(size < 0 || again.UnmarshalText([]byte(size.String())) != nil || again != size) {
			t.Errorf("%d reads back as %d", size, again)
		}
		if id, err := input.UUID("id", typed); accepted(err) {
			if again, _ := input.UUID("id", id); again != id || len(id) != 36 {
				t.Errorf("%q reads back as %q", id, again)
			}
		}
		if text, err := input.Required("text", typed, 40); accepted(err) &&
			(!utf8.ValidString(text) || strings.Contains(text, "\x00")) {
			t.Errorf("Postgres cannot store %q", text)
		}
	})
}

func FuzzDecode(f *testing.F) {
	for _, raw := range []string{"", `{"a":"😀"}`, "\xef\xbb\xbf{}", "\xff\xfe\x00\xd8", "\x00\x00\x00{\xff"} {
		f.Add([]byte(raw))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		whole, err := io.ReadAll(input.Decode(bytes.NewReader(raw)))
		dripped, dripErr := io.ReadAll(input.Decode(iotest.OneByteReader(bytes.NewReader(raw))))
		if err != nil || dripErr != nil || !bytes.Equal(whole, dripped) {
			t.Errorf("whole: %q, %v; a byte at a time: %q, %v", whole, err, dripped, dripErr)
		}
		text := []rune(string(raw))
		wide := []byte{0xfe, 0xff}
		for _, unit := range utf16.Encode(text) {
			wide = append(wide, byte(unit>>8), byte(unit))
		}
		if got, err := io.ReadAll(input.Decode(bytes.NewReader(wide))); err != nil || string(got) != string(text) {
			t.Errorf("from UTF-16: %q, %v", got, err)
		}
	})
}
