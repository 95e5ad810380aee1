package msg

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/custody/custody/internal/samples/document/compound"
	"github.com/custody/custody/internal/testkit/corpus"
	"github.com/custody/custody/internal/testkit/documents"
)

// compressed is `{\rtf1 ababab}`: six bytes of the first dictionary, and a reference that overlaps its own output.
const compressed = "\x17\x00\x00\x00\x0e\x00\x00\x00LZFu\x00\x00\x00\x00" + "\x51\x00\x04 ab\x0d\x62}\x0d\xd0"

func TestDecompress(t *testing.T) {
	if got, err := decompress([]byte(compressed)); string(got) != `{\rtf1 ababab}` || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if got, err := decompress([]byte(compressed[:len(compressed)-4])); string(got) != `{\rtf1 ab` || !errors.Is(err, errRTFCut) {
		t.Errorf("cut short: got %q, %v", got, err)
	}
}

func TestOutlooksBodiesDecompressToTheirStatedSize(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(corpus.Path(t, "documents", "msg"), "*.msg"))
	bodies := 0
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		root, _ := compound.Open(data)
		stream, err := root.Child(nameOf(rtfCompressed, typeBinary)).Read()
		if err != nil || string(stream[8:12]) != "LZFu" {
			continue
		}
		bodies++
		if rtf, err := decompress(stream); err != nil || len(rtf) != int(binary.LittleEndian.Uint32(stream[4:])) {
			t.Errorf("%s: %d bytes, %v", path, len(rtf), err)
		}
	}
	if bodies == 0 {
		t.Error("no message has a compressed body")
	}
}

var richTexts = map[string]RichText{
	`{\rtf1\ansicpg1251{\fonttbl{\f0 Arial;}}{\*\generator x;}\'c4\'e0\par a\{b\}}`: {Content: "Да\na{b}"},
	`{\rtf1\ansicpg932 \'82\'a0\u-10179?\u-8704?{\uc0\u233}e}`:                      {Content: "あ😀ée"},
	`{\rtf1{\field{\*\fldinst{HYPERLINK "https://a.example/"}}{\fldrslt here}}}`: {
		Content: "here", Fields: "\nHYPERLINK \"https://a.example/\"",
	},
	`{\rtf1\fromhtml1{\*\htmltag84 <a href="x">}\htmlrtf {\b rtf\htmlrtf0 text\htmlrtf }\htmlrtf0{\*\htmltag92 </a>}}`: {
		Content: `<a href="x">text</a>`, IsHTML: true,
	},
	`{\rtf1{\object{\*\objdata\bin2 }}}}a}`: {Content: "a", HasObject: true},
}

func TestReadRTF(t *testing.T) {
	for rtf, want := range richTexts {
		if got := readRTF([]byte(rtf)); got != want {
			t.Errorf("%s: got %#v", rtf, got)
		}
	}
}

func TestReplyToIsReadFromAnEntryID(t *testing.T) {
	for _, entry := range []string{"\x01\x90N\x00SMTP\x00a@b.c\x00", "\x01\x90N\x00\x00\x00S\x00M\x00T\x00P\x00\x00\x00a\x00@\x00b\x00.\x00c\x00\x00\x00"} {
		m, err := Parse(documents.Compound(map[string][]byte{nameOf(replyRecipientEntries, typeBinary): []byte(entry)}))
		if m.ReplyTo != "a@b.c" || err != nil {
			t.Errorf("%q: got %q, %v", entry, m.ReplyTo, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	inner := documents.Mail{Text: "text", Attachments: []documents.Attachment{{Name: "a.txt", Content: []byte("a")}}}
	f.Add(documents.Mail{HTML: "<p>"}.MSG(inner))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, _ := Parse(data)
		for _, a := range m.Attachments {
			// A detached message gains a header, and each of its tables fills a sector.
			if content, _ := a.Read(); len(content) > 64*len(data)+64<<10 {
				t.Errorf("%d bytes gave an attachment of %d", len(data), len(content))
			}
		}
	})
}

func FuzzRTF(f *testing.F) {
	f.Add([]byte(compressed))
	for rtf := range richTexts {
		f.Add([]byte(rtf))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if rtf, _ := decompress(data); len(rtf) > 9*len(data) {
			t.Errorf("%d bytes gave %d", len(data), len(rtf))
		}
		if text := readRTF(data); len(text.Content)+len(text.Fields) > 3*len(data) {
			t.Errorf("%d bytes gave %+v", len(data), text)
		}
	})
}
