package features

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

func (w *world) StepsInput(sc scenarioContext) {
	sc.Step(`^an indicator named `+quoted+`$`, func(name string) { w.parcel = bundleOf(indicator("name", name)) })
	sc.Step(`^it is saved (.+)$`, func(how string) { w.parcel.body = w.saved(w.parcel.body, how) })
	sc.Step(`^`+quoted+` labels bodies as `+quoted+`$`, func(name, contentType string) { w.callers[name] = w.as(name).with("Content-Type", contentType) })
	sc.Step(`^`+quoted+` says that bodies are compressed$`, func(name string) { w.callers[name] = w.as(name).with("Content-Encoding", "gzip") })
	sc.Step(`^`+quoted+` asks for an investigation titled `+quoted+` in a file saved (.+)$`, func(by, title, how string) {
		w.act(w.as(by), http.MethodPost, investigations, w.saved(encode(object{"title": title}), how))
	})

	w.deeds["read the investigation by its id in capitals, padded"] = func(by *caller) {
		w.act(by, http.MethodGet, investigations+"/"+url.PathEscape(" "+strings.ToUpper(w.investigation.id)+" "), nil)
	}
	w.deed("make a key with a ceiling of TLP:Amber", http.MethodPost, keys, object{"name": "feed", "scopes": []string{" TAXII "}, "max_tlp": "TLP:Amber"})
	w.deed("open an investigation with a NUL in its title", http.MethodPost, investigations, object{"title": "Night\x00jar"})
	w.deed("open an investigation with invalid UTF-8 in its title", http.MethodPost, investigations, []byte("{\"title\": \"Night\xffjar\"}"))
	w.deed("search the workspace for a NUL", http.MethodGet, "/api/objects?q=a%00b", nil)
}

// saved is JSON as a person or a tool would leave it in a file.
func (w *world) saved(text []byte, how string) []byte {
	encodings := map[string]encoding.Encoding{
		"as UTF-8 with a BOM":     unicode.UTF8BOM,
		"as UTF-16":               unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"as big-endian UTF-16":    unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
		"in the Windows codepage": charmap.Windows1252,
	}
	for _, step := range split(how) {
		var out bytes.Buffer
		switch step {
		case "as it is":
			out.Write(text)
		case "with other spacing":
			w.must(json.Indent(&out, text, " ", "\t"))
		case "with CRLF":
			w.must(json.Indent(&out, text, "", "    "))
			out = *bytes.NewBuffer(bytes.ReplaceAll(append(out.Bytes(), '\n'), []byte("\n"), []byte("\r\n")))
		case "between blank lines":
			out.WriteString("\n \n" + string(text) + "\n\n\t\n")
		case "compressed":
			zip := gzip.NewWriter(&out)
			_, err := zip.Write(text)
			w.must(errors.Join(err, zip.Close()))
		case "cut short":
			out.Write(text[:len(text)*9/10])
		default:
			w.require(encodings[step] != nil, "no way to save %q", step)
			encoded, err := encodings[step].NewEncoder().Bytes(text)
			w.must(err)
			out.Write(encoded)
		}
		text = out.Bytes()
	}
	return text
}
