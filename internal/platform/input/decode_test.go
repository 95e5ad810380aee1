package input_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/custody/custody/internal/platform/input"
)

func TestDecodeReadsEveryUnicodeEncoding(t *testing.T) {
	const text = "{\"name\":\"café 🕵\"}\r\n"
	encodings := append(append([]encoding.Encoding{unicode.UTF8BOM}, unicode.All...), utf32.All...)
	encodings = append(encodings,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), utf32.UTF32(utf32.LittleEndian, utf32.UseBOM))
	for _, enc := range encodings {
		sent, err := enc.NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		got, err := io.ReadAll(input.Decode(iotest.OneByteReader(strings.NewReader(sent))))
		if string(got) != text || err != nil {
			t.Errorf("%v: got %q, %v", enc, got, err)
		}
	}
}

func TestDecodeLeavesOtherBytesAlone(t *testing.T) {
	for _, sent := range []string{"", "1", "[]", "caf\xe9 \x00", "\xef\xbb"} {
		if got, err := io.ReadAll(input.Decode(strings.NewReader(sent))); string(got) != sent || err != nil {
			t.Errorf("%q: got %q, %v", sent, got, err)
		}
	}
}

func TestDecodeReportsAnErrorAmongTheFirstBytes(t *testing.T) {
	failsOnce := iotest.TimeoutReader(iotest.OneByteReader(strings.NewReader("[1,2]")))
	if _, err := io.ReadAll(input.Decode(failsOnce)); !errors.Is(err, iotest.ErrTimeout) {
		t.Errorf("got %v", err)
	}
}
