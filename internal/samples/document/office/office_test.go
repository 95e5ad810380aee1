package office

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/custody/custody/internal/testkit/documents"
)

// repeated is a chunk of one letter and one token, which repeats it to 4,096 bytes.
const repeated = "\x03\xb0\x02a\xfc\x0f"

func TestDecompress(t *testing.T) {
	full := strings.Repeat("a", chunkSize)
	for name, c := range map[string]struct {
		packed, plain string
		err           error
	}{
		"a repeat":                  {"\x01" + repeated, full, nil},
		"a chunk stored as it is":   {"\x01\xff\x3f" + full + repeated, full + full, nil},
		"no signature":              {repeated, "", errCompression},
		"a repeat before the start": {"\x01\x03\xb0\x02a\x00\x10", "a", errCompression},
		"a repeat past the chunk":   {"\x01\x03\xb0\x02a\xff\x0f", "a", errCompression},
		"cut short":                 {"\x01\x08\xb0\x00ab", "ab", errCutShort},
		"a bomb":                    {"\x01" + strings.Repeat(repeated, 1000), full + full, ErrTooLarge},
	} {
		plain, err := decompress([]byte(c.packed), 2*chunkSize)
		if string(plain) != c.plain || !errors.Is(err, c.err) {
			t.Errorf("%s: got %d bytes and %v, want %d and %v", name, len(plain), err, len(c.plain), c.err)
		}
	}
}

func TestAutomatic(t *testing.T) {
	for source, want := range map[string][]string{
		"Sub Auto_Open()\r\nEnd Sub\r\nprivate function workbook_open()": {"Auto_Open", "workbook_open"},
		"End Sub: Sub AutoClose()":                                       {"AutoClose"},
		"Sub Frame1_Layout()":                                            {"Frame1_Layout"},
		"Sub Main()":                                                     {"AutoExec"},
		"Sub Button1_Click()\r\nCall AutoOpen":                           nil,
		"' Sub AutoOpen()\r\nSub AutoOpenAll()":                          nil,
	} {
		if got := (Module{Name: "AutoExec", Source: source}).Automatic(); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", source, got, want)
		}
	}
}

func TestABinaryWorkbookPart(t *testing.T) {
	const ddeSource = "\xe8\x02\x0e" + "\x01\x00" + "\x01\x00\x00\x00a\x00" + "\x01\x00\x00\x00b\x00"
	name := "\x27\x1f" + strings.Repeat("\x00", 9) + "\x09\x00\x00\x00" + "A\x00u\x00t\x00o\x00_\x00O\x00p\x00e\x00n\x00"
	w, err := ReadBinaryPart([]byte(ddeSource + name))
	if err != nil || !slices.Equal(w.DDE, []string{"a b"}) || !slices.Equal(w.Automatic, []string{"Auto_Open"}) {
		t.Errorf("got %+v and %v", w, err)
	}
}

func FuzzModules(f *testing.F) {
	const limit = 16 * chunkSize
	project := documents.VBAProject("", "Sub AutoOpen()\r\nEnd Sub")
	f.Add(project["VBA/dir"], project["VBA/Module1"])
	f.Add(project["VBA/dir"], []byte("\x01"+strings.Repeat(repeated, 20)))
	f.Fuzz(func(t *testing.T, directory, source []byte) {
		modules, _ := Modules(func(name string) ([]byte, error) {
			if name == "dir" {
				return directory, nil
			}
			return source, nil
		}, limit)
		characters := 0
		for _, module := range modules {
			characters += len([]rune(module.Source))
			module.Automatic()
		}
		if characters > limit {
			t.Errorf("%d characters are past the limit", characters)
		}
	})
}

// FuzzStreams gives two streams to every other parser. None may panic, or change what it was given.
func FuzzStreams(f *testing.F) {
	doc := documents.Doc("a\x13QUOTE 65\x14b\x15", "template")
	f.Add(doc["WordDocument"], doc["0Table"])
	f.Add(documents.Packaged("label", "name", []byte("content")), []byte{})
	f.Add(slices.Concat(documents.XLSRecord(xlsSharedStrings, [8]byte{}, uint16(2), "\x00a"), documents.XLSRecord(xlsContinue, "\x00b")), []byte{})
	f.Add([]byte("\x0f\x00\xe8\x03\x09\x00\x00\x00\x00\x00\xa8\x0f\x01\x00\x00\x00a"), []byte{})
	f.Fuzz(func(t *testing.T, first, second []byte) {
		before := slices.Concat(first, second)
		word, _ := ReadWord(first, func(string) ([]byte, error) { return second, nil })
		Fields(word.Text)
		_, _ = ReadWorkbook(first)
		_, _ = ReadBinaryPart(first)
		_, _ = ReadPresentation(first, second, 1<<20)
		_, _, _ = Unwrap(first)
		_, _ = Decrypt(first, second, nil)
		_, _ = InflateActiveMime(first, 1<<20)
		Monikers(first)
		Summary(first)
		if !bytes.Equal(before, slices.Concat(first, second)) {
			t.Error("a parser changed its input")
		}
	})
}
