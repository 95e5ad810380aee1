package features

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
)

// extreme returns the route and the body of an input of some size. What would take minutes to store is only previewed.
func (w *world) extreme(input string, size int) (path string, body any) {
	const preview = "/ingest?preview=true&format="
	hosts := func() []string { return numbered("h%d.example", size) }
	malware := func(property string, content any) (string, any) {
		return "/ingest", encode(dated("malware", "name", "Dense", property, content))
	}
	misp := func(attributes []string) (string, any) {
		return preview + "misp", []byte(`{"Event":{"info":"Large","Attribute":[` + strings.Join(attributes, ",") + `]}}`)
	}
	sample := func(parts ...io.Reader) (string, any) {
		return "/submit", io.MultiReader(strings.NewReader(formStart), io.MultiReader(parts...), strings.NewReader(formEnd))
	}
	const mailHeader = "From: a@sender.example\r\nTo: b@recipient.example\r\nSubject: Large\r\nMIME-Version: 1.0\r\n"
	switch input {
	case "MiB of logs":
		record := fmt.Sprintf(`{"query":"seen.example","text":"%989s"}`+"\n", "")
		return "/logs", bytes.Repeat(w.saved([]byte(strings.Repeat(record, 1024)), "compressed"), size)
	case "lines of a list":
		return preview + "list", []byte(strings.Join(hosts(), "\n"))
	case "KiB in one line of a list":
		return preview + "list", []byte("https://long.example/" + filler(size, "KiB"))
	case "columns of a table":
		return preview + "csv", []byte("domain," + strings.Join(numbered("c%d", size-1), ",") + "\nwide.example" + strings.Repeat(",x", size-1))
	case "MiB of a text":
		return preview + "text", []byte("See bad.example. " + strings.Repeat("More of a text. ", size*mebibyte/16))
	case "attributes of a MISP event":
		return misp(numbered(`{"type":"domain","category":"Network activity","to_ids":true,"value":"h%d.example"}`, size))
	case "MiB of comments in a MISP event":
		return misp(numbered(`{"type":"domain","to_ids":true,"value":"h%d.example","comment":"`+filler(1, "MiB")+`"}`, size))
	case "values to look up":
		return "/api/lookup", object{"values": hosts()}
	case "values in a text to look up":
		return "/api/lookup", object{"text": strings.Join(hosts(), " ")}
	case "values to sweep for":
		return "/api/sweeps", object{"values": hosts()}
	case "values of a warninglist":
		return "/api/allowlist/import", object{"name": "Large", "type": "hostname", "list": hosts()}
	case "characters of a note":
		w.openInvestigation(w.as("admin"), "Noted")
		return w.investigation.path() + "/notes", object{"content": strings.Repeat("a", size)}
	case "parts of a mail":
		parts := strings.Join(numbered("--part\r\nContent-Type: text/plain\r\n\r\nPart %d\r\n", size), "")
		return sample(strings.NewReader(mailHeader + "Content-Type: multipart/mixed; boundary=part\r\n\r\n" + parts + "--part--\r\n"))
	case "MiB of a mail":
		return sample(strings.NewReader(mailHeader+"\r\n"), mebibytesOf(size))
	case "MiB in a part of a document":
		return sample(w.documentOf(mebibytesOf(size)))
	case "words in one object":
		words := make([]byte, 0, 7*size)
		for i := range size {
			words = fmt.Appendf(words, "%x ", i)
		}
		return malware("description", string(words))
	case "aliases of one object":
		return malware("aliases", numbered("a%d", size))
	case "references of one object":
		return malware("sample_refs", numbered("f--%d", size))
	case "values in one object":
		return malware("x_addresses", numbered("https://h%d.example/", size))
	}
	w.t.Fatalf("no input is made of %q", input)
	return "", nil
}

// documentOf is a Word document whose main part is this.
func (w *world) documentOf(content io.Reader) io.Reader {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	types, err := archive.Create("[Content_Types].xml")
	w.must(err)
	_, err = io.WriteString(types, `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"/>`)
	w.must(err)
	part, err := archive.Create("word/document.xml")
	w.must(err)
	_, err = io.Copy(part, io.MultiReader(strings.NewReader("<document>"), content, strings.NewReader("</document>")))
	w.must(errors.Join(err, archive.Close()))
	return &file
}
