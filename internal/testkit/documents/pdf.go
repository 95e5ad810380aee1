package documents

import (
	"bytes"
	"compress/zlib"
	"fmt"
)

// PDF is a document of one page. Its fields are in the format's own syntax.
type PDF struct {
	// Catalog and Page are further entries of those dictionaries, and Content draws the page, with the font F1.
	Catalog, Page, Content string
	// Objects are numbered from 5.
	Objects []string
}

// Bytes makes the file.
func (p PDF) Bytes() []byte {
	objects := append([]string{
		"<< /Type /Catalog /Pages 2 0 R " + p.Catalog + " >>",
		"<< /Type /Pages /Kids [3 0 R] /Count 1 /MediaBox [0 0 595 842] " +
			"/Resources << /Font << /F1 << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >> >>",
		"<< /Type /Page /Parent 2 0 R /Contents 4 0 R " + p.Page + " >>",
		PDFStream("", []byte(p.Content)),
	}, p.Objects...)
	file, table := []byte("%PDF-1.7\n"), "0000000000 65535 f \n"
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(file, "xref\n0 %d\n%strailer\n<< /Size %[1]d /Root 1 0 R /ID [<01> <01>] >>\nstartxref\n%[3]d\n%%%%EOF\n",
		len(objects)+1, table, len(file))
}

// PDFStream makes a compressed stream, with further entries in its dictionary.
func PDFStream(entries string, content []byte) string {
	var compressed bytes.Buffer
	w := zlib.NewWriter(&compressed)
	_, _ = w.Write(content) // memory does not fail
	w.Close()
	return fmt.Sprintf("<< %s /Filter /FlateDecode /Length %d >>\nstream\n%s\nendstream", entries, compressed.Len(), &compressed)
}

// PDFWithLink makes a PDF whose page is a link.
func PDFWithLink(url string) []byte {
	return PDF{Page: fmt.Sprintf("/Annots [<< /Subtype /Link /Rect [0 0 595 842] /A << /S /URI /URI <%x> >> >>]", url)}.Bytes()
}

// PDFWithJavaScript makes a PDF that runs a script when it is opened.
func PDFWithJavaScript(script string) []byte {
	return PDF{Catalog: "/OpenAction << /S /JavaScript /JS 5 0 R >>", Objects: []string{PDFStream("", []byte(script))}}.Bytes()
}
