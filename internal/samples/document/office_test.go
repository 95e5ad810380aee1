package document_test

import (
	"bytes"
	"encoding/base64"
	"image/png"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/encoding/unicode"

	"github.com/custody/custody/internal/samples/document"
	"github.com/custody/custody/internal/testkit/corpus"
	"github.com/custody/custody/internal/testkit/documents"
)

type parts = map[string][]byte

// officeReading is what a test expects of a document. Each field is a sorted list, with spaces between.
type officeReading struct{ codes, links, children string }

func readingOf(opened document.Opened) officeReading {
	var codes, children []string
	for _, finding := range opened.Findings {
		codes = append(codes, string(finding.Code))
	}
	for _, child := range opened.Children {
		children = append(children, child.Name)
	}
	list := func(items []string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(items))), " ")
	}
	return officeReading{list(codes), list(opened.Links), list(children)}
}

func checkOffice(t *testing.T, opened document.Opened, want officeReading) {
	t.Helper()
	if got := readingOf(opened); got != want {
		t.Errorf("got %+v, want %+v\nfindings: %v", got, want, opened.Findings)
	}
}

func TestOOXML(t *testing.T) {
	const url, autoOpen = "https://files.example.org/a", "Sub AutoOpen()\r\nx = \"https://files.example.org/a\"\r\nEnd Sub\r\n"
	field := func(runs ...string) string {
		return `<w:fldChar w:fldCharType="begin"/><w:instrText>` + strings.Join(runs, `</w:instrText><w:instrText>`) +
			`</w:instrText><w:fldChar w:fldCharType="end"/>`
	}
	related := func(kind, target string) documents.Docx {
		return documents.Docx{Parts: parts{"word/_rels/document.xml.rels": documents.Relationships(
			documents.Relationship{Type: kind, Target: target, External: true})}}
	}
	with := func(name, content string) documents.Docx { return documents.Docx{Parts: parts{name: []byte(content)}} }
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(
		`<?xml version="1.0" encoding="UTF-16"?><w:hdr><w:t>` + url + `</w:t></w:hdr>`)

	var code strings.Builder
	if err := png.Encode(&code, documents.QRCode(url, 200)); err != nil {
		t.Fatal(err)
	}

	for name, c := range map[string]struct {
		file documents.Docx
		want officeReading
	}{
		"plain":               {documents.Docx{Text: "DDE is a protocol"}, officeReading{}},
		"hyperlink":           {documents.Docx{Link: url}, officeReading{links: url}},
		"link split in runs":  {documents.Docx{Body: `<w:t>https://files.exa</w:t><w:t>mple.org/a</w:t>`}, officeReading{links: url}},
		"link in a field":     {documents.Docx{Body: field(` HYPER`, `LINK "`+url+`"`)}, officeReading{links: url}},
		"part in UTF-16":      {with("word/header1.xml", wide), officeReading{links: url}},
		"remote template":     {documents.Docx{Template: url}, officeReading{codes: "remote_template", links: url}},
		"template on a share": {documents.Docx{Template: `\\files.example.org\a`}, officeReading{codes: "remote_template", links: "file://files.example.org/a"}},
		"local template":      {documents.Docx{Template: `file:///C:\Templates\Normal.dotm`}, officeReading{}},
		"linked picture":      {related("image", url), officeReading{codes: "external_link", links: url}},
		"linked page":         {related("oleObject", url+"!"), officeReading{codes: "external_link remote_template", links: url}},
		"data of a chart":     {related("oleObject", url+".xlsx"), officeReading{codes: "external_link", links: url + ".xlsx"}},
		"DDE split in runs":   {documents.Docx{Body: field(" dd", "eauto viewer topic")}, officeReading{codes: "dde"}},
		"DDE, simple field":   {documents.Docx{Body: `<w:fldSimple w:instr="DDE viewer topic"/>`}, officeReading{codes: "dde"}},
		"DDE as numbers":      {documents.Docx{Body: field(field("QUOTE 68 68 69"), " viewer")}, officeReading{codes: "dde"}},
		"DDE link":            {with("xl/externalLinks/externalLink1.xml", `<externalLink><ddeLink ddeService="viewer"/></externalLink>`), officeReading{codes: "dde"}},
		"DDE formula":         {with("xl/worksheets/sheet1.xml", `<c><f>viewer|'topic'!A0</f></c>`), officeReading{codes: "dde"}},
		"bar in a formula":    {with("xl/worksheets/sheet1.xml", `<c><f>'a|b'!A1&amp;"a|b!"</f></c>`), officeReading{}},
		"macro":               {documents.Docx{Macro: "Sub Tidy()\r\n' Sub AutoOpen\r\nEnd Sub"}, officeReading{codes: "macros"}},
		"macro that starts":   {documents.Docx{Macro: autoOpen}, officeReading{codes: "auto_exec macros", links: url}},
		"renamed project":     {with("word/media/a.png", string(documents.Compound(documents.VBAProject("", autoOpen)))), officeReading{codes: "auto_exec macros", links: url}},
		"damaged project":     {with("word/vbaProject.bin", "lost"), officeReading{codes: "macros not_opened"}},
		"damaged part":        {with("word/header1.xml", "<w:hdr><w:t>"+url+"</w:t><w:"), officeReading{codes: "not_opened", links: url}},
		"endless part":        {with("word/header1.xml", "<a>"+strings.Repeat(" ", 65<<20)), officeReading{codes: "not_opened"}},
		"embedded file":       {with("word/embeddings/notes.txt", "notes"), officeReading{codes: "embedded_file", children: "word/embeddings/notes.txt"}},
		"QR code":             {with("word/media/image1.png", code.String()), officeReading{codes: "qr_link", links: url}},
		"embedded script":     {with("word/embeddings/a.vbs", "Rem"), officeReading{codes: "embedded_file risky_attachment", children: "word/embeddings/a.vbs"}},
		"stray file":          {with("notes.txt", "notes"), officeReading{codes: "embedded_file", children: "notes.txt"}},
		"Excel 4 macros": {documents.Docx{Parts: parts{
			"xl/a.xml":        []byte(`<xm:macrosheet><c r="A1"><f>ALERT("` + url + `")</f></c></xm:macrosheet>`),
			"xl/workbook.xml": []byte(`<workbook><definedName name="_xlnm.Auto_Open7">a!A1</definedName></workbook>`),
		}}, officeReading{codes: "auto_exec excel4_macros", links: url}},
	} {
		t.Run(name, func(t *testing.T) {
			opened := document.Read(c.file.Bytes())
			if opened.Format != document.FormatOOXML {
				t.Errorf("the format is %q", opened.Format)
			}
			checkOffice(t, opened, c.want)
		})
	}
}

func TestOLE(t *testing.T) {
	const url = "https://files.example.org/a"
	doc := func(more parts) parts {
		streams := documents.Doc("text", "")
		maps.Copy(streams, more)
		return streams
	}
	record := documents.XLSRecord
	xls := func(records ...[]byte) parts {
		return parts{"Workbook": slices.Concat(record(0x809, uint16(0x600)), slices.Concat(records...))}
	}
	moniker := record(0, "\xe0\xc9\xea\x79\xf9\xba\xce\x11\x8c\x82\x00\xaa\x00\x4b\xa9\x0b", uint32(2*len(url)), utf16.Encode([]rune(url)))
	autoOpen := record(0x18, []byte{0x20, 0, 0, 1}, [10]byte{}, "\x00\x01")
	damaged := documents.VBAProject("Macros/", "Sub A()")
	damaged["Macros/VBA/Module1"] = []byte("lost")

	for name, c := range map[string]struct {
		streams parts
		want    officeReading
	}{
		"link in the text":   {documents.Doc("See "+url+"\rnow", ""), officeReading{links: url}},
		"remote template":    {documents.Doc("", url), officeReading{codes: "remote_template", links: url}},
		"DDE field":          {documents.Doc("\x13 DDEAUTO viewer topic\x14shown\x15", ""), officeReading{codes: "dde"}},
		"macro":              {doc(documents.VBAProject("Macros/", "Private Sub _\r\n Document_Open()")), officeReading{codes: "auto_exec macros"}},
		"damaged module":     {doc(damaged), officeReading{codes: "macros not_opened"}},
		"linked object":      {doc(parts{"ObjectPool/_1/\x01Ole": moniker}), officeReading{codes: "embedded_file external_link remote_template", links: url}},
		"unknown object":     {doc(parts{"ObjectPool/_1/\x01Ole": {1}, "ObjectPool/_1/Equation Native": {1}}), officeReading{codes: "embedded_file not_opened"}},
		"button":             {doc(parts{"ObjectPool/_1/\x03OCXNAME": {1}, "ObjectPool/_1/contents": {1}}), officeReading{}},
		"unknown kind":       {parts{"Tables": {1}}, officeReading{codes: "not_opened"}},
		"sheet of macros":    {xls(record(0x85, uint32(0), []byte{2, 1, 1, 0}, "M"), autoOpen), officeReading{codes: "auto_exec excel4_macros"}},
		"name without macro": {xls(record(0x85, uint32(0), []byte{0, 0, 1, 0}, "S"), autoOpen), officeReading{}},
		"DDE link":           {xls(record(0x1AE, []uint16{0, 3}, "\x00a\x03b"), record(0x23, uint16(2))), officeReading{codes: "dde"}},
		"encrypted workbook": {xls(record(0x2F, uint16(1))), officeReading{codes: "not_opened"}},
		"string over two records": {xls(
			record(0xFC, []uint32{1, 1}, uint16(len(url)), "\x00", url[:9]), record(0x3C, "\x01", utf16.Encode([]rune(url[9:]))),
		), officeReading{links: url}},
	} {
		t.Run(name, func(t *testing.T) { checkOffice(t, document.Read(documents.Compound(c.streams)), c.want) })
	}
}

func TestADocumentSavedAsOneXMLFile(t *testing.T) {
	const url = "https://files.example.org/a"
	project := documents.Compound(documents.VBAProject("", "Sub AutoOpen()"))
	encode := base64.StdEncoding.EncodeToString
	for file, want := range map[string]officeReading{
		`<?xml version="1.0"?><?mso-application progid="Word.Document"?><w:wordDocument><w:binData w:name="editdata.mso">` +
			encode(documents.ActiveMime(project)) + `</w:binData><w:attachedTemplate w:val="` + url + `"/>`: {
			codes: "auto_exec macros remote_template", links: url,
		},
		`<pkg:package ><pkg:part pkg:name="/word/vbaProject.bin"><pkg:binaryData>` + encode(project) +
			`</pkg:binaryData></pkg:part><w:t>` + url + `</w:t></pkg:package>`: {codes: "auto_exec macros", links: url},
		string(documents.ActiveMime(project)): {codes: "auto_exec macros"},
	} {
		checkOffice(t, document.Read([]byte(file)), want)
	}
}

func TestAPackagedFileIsUnwrappedUnderItsRealName(t *testing.T) {
	content := bytes.Repeat([]byte("notes "), 1000)
	native := documents.Packaged("Invoice.pdf", "notes.txt", content)
	inDoc := documents.Doc("", "")
	inDoc["ObjectPool/_1/\x01Ole10Native"] = native
	inDocx := documents.Docx{Parts: parts{"word/embeddings/oleObject1.bin": documents.Compound(parts{"\x01Ole10Native": native})}}
	for _, file := range [][]byte{documents.Compound(inDoc), inDocx.Bytes()} {
		opened := document.Read(file)
		checkOffice(t, opened, officeReading{codes: "embedded_file", children: "notes.txt"})
		if len(opened.Children) != 1 || !bytes.Equal(opened.Children[0].Data, content) {
			t.Errorf("%s: the child is not the file that was embedded", opened.Format)
		}
	}
}

func TestAnEncryptedPackageOpensWithItsPassword(t *testing.T) {
	plain := documents.Docx{Text: "text"}.Bytes()
	locked := documents.EncryptedOOXML(plain, "sésame")
	if opened := document.Read(locked, "wrong"); !slices.Equal(opened.Causes, []document.Cause{document.Encrypted}) {
		t.Errorf("with a wrong password, the causes are %q", opened.Causes)
	}
	for _, opened := range []document.Opened{
		document.Read(locked, "wrong", "sésame"), document.Read(documents.EncryptedOOXML(plain, "VelvetSweatshop")),
	} {
		if len(opened.Findings) > 0 || len(opened.Children) != 1 || !bytes.Equal(opened.Children[0].Data, plain) {
			t.Errorf("%d children, and the findings %v", len(opened.Children), opened.Findings)
		}
	}
}

// officeCorpus has what each file holds but for its VBA, which is compared with olevba's. The others hold nothing more.
var officeCorpus = map[string]officeReading{
	"document-EmbeddedDocument.docx":          {codes: "embedded_file", children: "word/embeddings/Microsoft_Office_Excel_97-2003_Worksheet1.xls"},
	"document-PasswordProtected.doc":          {codes: "not_opened"},
	"document-bug53475-password-is-pass.docx": {codes: "not_opened"},
	"document-hyperlink.doc":                  {links: "http://testuri.org/"},
	"document-word_with_embeded.doc":          {codes: "embedded_file"},
	"openxml4j-ExcelWithHyperlinks.xlsx":      {links: "http://poi.apache.org/"},
	"slideshow-PPTWithAttachments.pptm": {codes: "embedded_file", children: "ppt/embeddings/_____Microsoft_Office_Excel1.xlsx " +
		"ppt/embeddings/_____Microsoft_Office_Excel_97-20032.xls ppt/embeddings/_________Microsoft_Office_Word_97_-_20031.doc " +
		"ppt/embeddings/oleObject1.bin/Ole10Native"},
	"slideshow-ole2-embedding-2003.ppt": {codes: "embedded_file", children: "PowerPoint Document/object1 PowerPoint Document/object2"},
	"spreadsheet-WithEmbeded.xlsx":      {codes: "embedded_file", children: "c.xls.zip xl/embeddings/Microsoft_Office_Excel_97-2003_Worksheet1.xls"},
	"spreadsheet-WithTwoHyperLinks.xls": {links: "http://poi.apache.org/ http://poi.apache.org/hssf/"},
	"spreadsheet-hyperlink.xlsb":        {links: "http://tika.apache.org http://tika.apache.org/"},
	"spreadsheet-xlmmacro.xlsm":         {codes: "excel4_macros"},
}

func readOfficeCorpus(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(corpus.Path(t, "documents", "office"), name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestOfficeCorpus(t *testing.T) {
	var olevba map[string]struct {
		Modules []document.Macro `json:"modules"`
	}
	if err := json.Unmarshal(readOfficeCorpus(t, "olevba.json"), &olevba); err != nil || len(olevba) == 0 {
		t.Fatal(len(olevba), err)
	}
	for name, reference := range olevba {
		t.Run(name, func(t *testing.T) {
			var want []document.Macro
			for _, module := range reference.Modules {
				// olevba adds an extension to each name, and a list of an .xls's sheets as if it were a module.
				if module.Module != "xlm_macro.txt" {
					module.Module = strings.TrimSuffix(module.Module, filepath.Ext(module.Module))
					want = append(want, module)
				}
			}
			opened := document.Read(readOfficeCorpus(t, name))
			if !slices.Equal(opened.Macros, want) {
				t.Errorf("got the macros %q, want %q", opened.Macros, want)
			}
			others := slices.DeleteFunc(slices.Clone(opened.Findings), func(f document.Finding) bool { return f.Code == document.Macros })
			if found := len(others) < len(opened.Findings); found != (len(want) > 0) {
				t.Errorf("%d modules, and the findings %v", len(want), opened.Findings)
			}
			opened.Findings = others
			checkOffice(t, opened, officeCorpus[name])
		})
	}
}

func TestOfficeFacts(t *testing.T) {
	for name, want := range map[string][2]string{
		"spreadsheet-WithTwoHyperLinks.xls": {"Administrator", "2008-02-01T16:31:51Z"},
		"slideshow-PPTWithAttachments.pptm": {"йўллари, шесть, ahull", "2008-01-23T13:38:02Z"},
	} {
		facts := document.Read(readOfficeCorpus(t, name)).Facts
		if got := [2]string{facts["author"], facts["created"]}; got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestTheCorpusDocumentWithAPasswordOpens(t *testing.T) {
	opened := document.Read(readOfficeCorpus(t, "document-bug53475-password-is-pass.docx"), "pass")
	checkOffice(t, opened, officeReading{children: "decrypted"})
	for _, child := range opened.Children {
		if inner := document.Read(child.Data); inner.Format != document.FormatOOXML || len(inner.Causes) > 0 {
			t.Errorf("it holds the format %q, with the causes %q", inner.Format, inner.Causes)
		}
	}
}
