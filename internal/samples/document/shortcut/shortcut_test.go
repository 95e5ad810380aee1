package shortcut

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/custody/custody/internal/testkit/documents"
)

func header(flags byte) string { return signature + string([]byte{flags}) + strings.Repeat("\x00", 55) }

func sized(s string, extra int) string {
	return string([]byte{byte(len(s) + extra), byte((len(s) + extra) >> 8)}) + s
}

// onlyItems names its target by a drive and a file, which has a short name and a long one.
var onlyItems = header(hasItems) + sized(sized(`/C:\`+"\x00", 2)+sized("2"+strings.Repeat("\x00", 11)+"A~1.EXE\x00"+
	sized("\x03\x00\x04\x00\xef\xbe"+strings.Repeat("\x00", 8)+"\x14\x00\x00\x00a\x00b\x00\x00\x00", 2), 2)+"\x00\x00", 0)

func TestATargetNamedOnlyByItems(t *testing.T) {
	if got, err := Parse([]byte(onlyItems)); err != nil || !slices.Equal(got.Targets, []string{`C:\ab`}) {
		t.Errorf("the targets are %q: %v", got.Targets, err)
	}
}

func TestAnOverlongDescriptionDoesNotHideTheArguments(t *testing.T) {
	file := header(hasDescription|hasArguments) + sized(strings.Repeat(" ", maxPath), 1000) + sized("/c echo", 0)
	if got, err := Parse([]byte(file)); err != nil || got.Arguments != "/c echo" {
		t.Errorf("the arguments are %q: %v", got.Arguments, err)
	}
}

func TestEveryCutBeforeTheLastFieldIsAnError(t *testing.T) {
	file := documents.Shortcut(`C:\a.exe`, "b")
	for length := range len(file) - 4 {
		if _, err := Parse(file[:length]); err == nil {
			t.Errorf("%d of %d bytes give no error", length, len(file))
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(documents.Shortcut(`C:\a.exe`, "b"))
	f.Add([]byte(onlyItems))
	f.Add([]byte(header(0) + "\x0c\x00\x00\x00\x01\x00\x00\xa0abc\x00\x00\x00\x00\x00more"))
	f.Fuzz(func(t *testing.T, data []byte) {
		got, _ := Parse(data)
		if !utf8.ValidString(strings.Join(got.Targets, "")+got.Arguments+got.Icon) || !bytes.HasSuffix(data, got.Appended) {
			t.Errorf("%q", got)
		}
	})
}
