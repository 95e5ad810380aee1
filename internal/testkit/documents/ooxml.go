package documents

import (
	"archive/zip"
	"bytes"
	"fmt"
	"html"
	"maps"
	"slices"
)

// Docx is a Word document. Its zero value is an empty one.
type Docx struct {
	Author, Text string
	// Link is the target of a hyperlink, and Template that of the attached template.
	Link, Template string
	// Body is further markup, after the paragraph of the text.
	Body string
	// Macro is the source of a module named Module1.
	Macro string
	// Parts are added under their names, such as word/embeddings/tool.exe.
	Parts map[string][]byte
}

// Bytes returns the file.
func (d Docx) Bytes() []byte {
	parts := map[string][]byte{
		"_rels/.rels": Relationships(Relationship{Type: "officeDocument", Target: "word/document.xml"}),
		"docProps/core.xml": []byte(`<cp:coreProperties xmlns:dc="http://purl.org/dc/elements/1.1/" ` +
			`xmlns:cp="http://schemas.openxmlformats.org/package/2006/metadata/core-properties">` +
			`<dc:creator>` + html.EscapeString(d.Author) + `</dc:creator></cp:coreProperties>`),
		"word/document.xml": []byte(`<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">` +
			`<w:body><w:p><w:r><w:t>` + html.EscapeString(d.Text) + `</w:t></w:r></w:p>` + d.Body + `</w:body></w:document>`),
	}
	if d.Link != "" {
		parts["word/_rels/document.xml.rels"] = Relationships(Relationship{"hyperlink", d.Link, true})
	}
	if d.Template != "" {
		parts["word/_rels/settings.xml.rels"] = Relationships(Relationship{"attachedTemplate", d.Template, true})
	}
	if d.Macro != "" {
		parts["word/vbaProject.bin"] = Compound(VBAProject("", d.Macro))
	}
	maps.Copy(parts, d.Parts)
	return OOXML(parts)
}

// OOXML makes a package of some parts, and adds the one that marks it as a package.
func OOXML(parts map[string][]byte) []byte {
	all := map[string][]byte{"[Content_Types].xml": []byte(
		`<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">` +
			`<Default Extension="xml" ContentType="application/xml"/></Types>`)}
	maps.Copy(all, parts)
	var file bytes.Buffer
	writer := zip.NewWriter(&file)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		part, err := writer.Create(name)
		if err == nil {
			_, err = part.Write(all[name])
		}
		if err != nil {
			panic(err)
		}
	}
	writer.Close()
	return file.Bytes()
}

// Relationship leads from one part to another, or out of the package. Its type is the last word of the type's URL.
type Relationship struct {
	Type, Target string
	External     bool
}

// Relationships makes a .rels part.
func Relationships(list ...Relationship) []byte {
	part := []byte(`<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`)
	for i, r := range list {
		mode := "Internal"
		if r.External {
			mode = "External"
		}
		part = fmt.Appendf(part, `<Relationship Id="rId%d" Target="%s" TargetMode="%s" `+
			`Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/%s"/>`,
			i+1, html.EscapeString(r.Target), mode, r.Type)
	}
	return append(part, "</Relationships>"...)
}
