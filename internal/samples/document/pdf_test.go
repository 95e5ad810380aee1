package document

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/custody/custody/internal/testkit/corpus"
	"github.com/custody/custody/internal/testkit/documents"
)

func TestPDF(t *testing.T) {
	type pdf = documents.PDF
	link, stream := []string{"https://a.example/x"}, documents.PDFStream
	script := documents.PDFWithJavaScript(`app.launchURL("https://a.example/x")`)
	runs := expectation{links: link, codes: []Code{JavaScript, OpenAction}}
	code := documents.QRCode(link[0], 100)
	for name, c := range map[string]struct {
		file []byte
		expectation
	}{
		"a link":                  {documents.PDFWithLink(link[0]), expectation{links: link}},
		"a script":                {script, runs},
		"bytes before the header": {append([]byte("\x00\x01 filler\n"), script...), runs},
		"escaped names":           {pdf{Page: `/AA << /O << /S /J#61vaScript /J#53 (go\(\)) >> >>`}.Bytes(), expectation{codes: runs.codes}},
		"opening at a page":       {pdf{Catalog: "/OpenAction [3 0 R /Fit]"}.Bytes(), expectation{}},
		"a loop of actions": {pdf{Catalog: "/OpenAction 5 0 R", Objects: []string{"<< /S /GoTo /D [3 0 R /Fit] /Next 5 0 R >>"}}.Bytes(),
			expectation{}},
		"a program": {pdf{Catalog: "/OpenAction << /S /GoTo /Next [<< /S /Launch /Win << /F (calc.exe) >> >>] >>"}.Bytes(),
			expectation{codes: []Code{LaunchAction, OpenAction}}},
		"a form's address": {pdf{Objects: []string{"<< /S /SubmitForm /F << /FS /URL /F (https://a.example/x) >> >>"}}.Bytes(),
			expectation{links: link}},
		"a script in XFA": {pdf{Catalog: "/AcroForm << /XFA [(template) 5 0 R] >>", Objects: []string{stream("", []byte("<script>go()</script>"))}}.Bytes(),
			expectation{codes: []Code{JavaScript}}},
		"attached files": {pdf{Objects: []string{
			stream("/Type /EmbeddedFile", []byte("a")), "<< /F (a.txt) /EF << /F 5 0 R /UF 5 0 R >> >>", stream("/Type /EmbeddedFile", []byte("b")),
		}}.Bytes(), expectation{children: []string{"a.txt", "attachment-2"}, codes: []Code{EmbeddedFile}}},
		"text": {pdf{Content: "BT /F1 12 Tf [(Go)-300(https://a.ex)15(ample/x)] TJ 0 -14 Td (next) Tj ET"}.Bytes(), expectation{links: link}},
		"text in a composite font": {pdf{
			Page:    "/Resources << /Font << /F1 << /Subtype /Type0 /ToUnicode 5 0 R /DescendantFonts [<< /W [0 999 500] >>] >> >> >>",
			Content: "BT /F1 10 Tf <0148015401540150> Tj 20 0 Td <0153011a010f010f0141010e0145015801410 14d0150014c0145010f0158> Tj 90 0 Td <0141> Tj",
			Objects: []string{stream("", []byte("1 beginbfrange <0100> <015e> <0020> endbfrange"))},
		}.Bytes(), expectation{links: link}},
		"a QR code": {pdf{Objects: []string{stream("/Subtype /Image /Width 100 /Height 100 /ColorSpace /DeviceGray /BitsPerComponent 8", code.Pix)}}.Bytes(),
			expectation{links: link, codes: []Code{QRLink}}},
		"a malformed object": {pdf{Objects: []string{"<< /S /JavaScript /JS (go >>"}}.Bytes(), expectation{codes: []Code{NotOpened}}},
		"a null object":      {pdf{Objects: []string{"null"}}.Bytes(), expectation{}},
		"only a header":      {[]byte("%PDF-1.7\n"), expectation{codes: []Code{NotOpened}}},
		"cut short":          {script[:bytes.Index(script, []byte("xref"))], expectation{links: link, codes: []Code{JavaScript, OpenAction, NotOpened}}},
		"an object stream in a damaged file": {fmt.Appendf(nil, "%%PDF-1.7\n1 0 obj\n%s", stream("/Type /ObjStm /N 1 /First 4", []byte("2 0 << /JS (go) >>"))),
			expectation{codes: []Code{JavaScript, NotOpened}}},
		"a damaged stream": {pdf{Objects: []string{"<< /Subtype /Form /Filter /FlateDecode /Length 4 >>\nstream\nnone\nendstream"}}.Bytes(),
			expectation{codes: []Code{NotOpened}}},
	} {
		t.Run(name, func(t *testing.T) { c.check(t, Read(c.file)) })
	}
}

func TestAnEndlessPDFStreamIsNotOpened(t *testing.T) {
	file := documents.PDF{Content: string(make([]byte, maxPDFStreamBytes+1))}.Bytes()
	if got := Read(file); !slices.Equal(got.Causes, []Cause{streamsTooLarge}) {
		t.Errorf("the findings are %v", got.Findings)
	}
}

// corpusFiles reads the corpus's documents that have an extension, by their names.
func corpusFiles(t *testing.T, extension string) map[string][]byte {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(corpus.Path(t, "documents", extension), "*."+extension))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no files: %v", err)
	}
	files := map[string][]byte{}
	for _, path := range paths {
		if files[filepath.Base(path)], err = os.ReadFile(path); err != nil {
			t.Fatal(err)
		}
	}
	return files
}

func TestTheCorpusOfPDFs(t *testing.T) {
	notable := map[string]expectation{
		"libre-office-link.pdf": {links: []string{"https://martin-thoma.com/"}},
		"pypdf-attachment.pdf":  {children: []string{"jpeg.pdf"}, codes: []Code{EmbeddedFile}},
		"with-attachment.pdf":   {children: []string{"image.png"}, codes: []Code{EmbeddedFile}},
	}
	for name, data := range corpusFiles(t, "pdf") {
		t.Run(name, func(t *testing.T) {
			got := Read(data, "wrong ü", "asdfzxcv", "openpassword")
			notable[name].check(t, got)
			if got.Format != FormatPDF || got.Facts["pages"] == "0" {
				t.Errorf("the format is %q, and the facts %v", got.Format, got.Facts)
			}
			if strings.HasSuffix(name, "password.pdf") && !strings.Contains(name, "empty") {
				if causes := Read(data, "wrong").Causes; !slices.Equal(causes, []Cause{Encrypted}) {
					t.Errorf("without its password, the causes are %q", causes)
				}
			}
			if half := Read(data[:len(data)/2]); len(half.Causes) == 0 {
				t.Error("half of it looks examined")
			}
		})
	}
}

// A link is found only if its letters are joined, and kept apart from the next word. Each program draws text in its own way.
func TestWordsOfTheCorpusOfPDFs(t *testing.T) {
	files := corpusFiles(t, "pdf")
	for name, phrase := range map[string]string{
		"minimal-document.pdf":                "Lorem ipsum dolor sit amet, consetetur sadipscing elitr,",
		"002-trivial-libre-office-writer.pdf": "Lorem ipsum dolor sit amet, consetetur sadipscing elitr,",
		"google-doc-document.pdf":             "Beautiful is better than ugly. Explicit is better than implicit.",
		"crazyones-pdfa.pdf":                  "The round pegs in the square holes.",
		"pypdf-commented.pdf":                 "The round pegs in the square holes.",
	} {
		document, err := openPDF(files[name], nil)
		if err != nil {
			t.Fatal(err)
		}
		if err := document.EnsurePageCount(); err != nil {
			t.Fatal(err)
		}
		page, _, _, err := document.PageDict(t.Context(), 1, false)
		if err != nil {
			t.Fatal(err)
		}
		text := newPDFReader(newFile(nil, Request{}, io.Discard), document).drawnText(page["Contents"], page)
		if !strings.Contains(strings.Join(strings.Fields(text), " "), phrase) {
			t.Errorf("%s reads %.300q", name, text)
		}
	}
}

func TestAPDFWithoutATableGivesObjectsThatShareALine(t *testing.T) {
	got := Read([]byte("%PDF-1.4\n1 0 obj << /Type /Catalog /Pages 2 0 R /OpenAction 3 0 R >> endobj " +
		"2 0 obj << /Type /Pages /Kids [] /Count 0 >> endobj 3 0 obj << /S /URI /URI (https://a.example/x) >> endobj " +
		"trailer << /Root 1 0 R >> %%EOF "))
	expectation{links: []string{"https://a.example/x"}, codes: []Code{OpenAction}}.check(t, got)
}

func TestAProgramInAPDFIsRisky(t *testing.T) {
	got := Read([]byte("%PDF-1.4\n1 0 obj\n<< /Type /Catalog /AF << /F (a.exe) /EF << /F 2 0 R >> >> >>\nendobj\n" +
		"2 0 obj\n<< /Length 5 >>\nstream\nhello\nendstream\nendobj\ntrailer\n<< /Root 1 0 R >>\n%%EOF\n"))
	expectation{children: []string{"a.exe"}, codes: []Code{EmbeddedFile, RiskyAttachment}}.check(t, got)
}
