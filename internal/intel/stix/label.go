package stix

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/custody/custody/internal/intel/value"
)

const maxLabel = 200

// Label returns one line of at most 200 characters by which a person knows the object. It is [Printable].
func (o *Object) Label() string {
	for _, candidate := range []string{o.Text("name"), o.Text("value"), o.fallbackLabel()} {
		if label := oneLine(candidate); label != "" {
			return label
		}
	}
	return oneLine(o.id)
}

// fallbackLabel returns what stands in for the name, in the types that have none.
func (o *Object) fallbackLabel() string {
	switch o.kind {
	case "indicator":
		return o.Text("pattern")
	case "relationship":
		return o.Text("relationship_type")
	case "note":
		return o.firstText("abstract", "content")
	case "opinion":
		return o.Text("opinion")
	case "grouping":
		return o.Text("context")
	case "location":
		return o.firstText("city", "country", "region")
	case "malware-analysis":
		return o.firstText("result_name", "product")
	case "marking-definition":
		return cmp.Or(strings.ToUpper(o.Defines().label()), text(o.Get("definition").Get("statement")))
	case "file", "artifact":
		return cmp.Or(o.bestHash(), o.Text("url"))
	case "x509-certificate":
		return cmp.Or(o.firstText("subject", "serial_number"), o.bestHash())
	case "directory":
		return o.Text("path")
	case "email-message":
		return o.Text("subject")
	case "windows-registry-key":
		return o.Text("key")
	case "user-account":
		return o.firstText("account_login", "display_name", "user_id")
	case "process":
		return cmp.Or(o.Text("command_line"), o.numberedLabel("pid ", "pid"))
	case "autonomous-system":
		return o.numberedLabel("AS", "number")
	case "network-traffic":
		protocols := strings.Join(slices.Collect(texts(o.Get("protocols"))), "/")
		return protocols + o.numberedLabel(" port ", "dst_port")
	}
	return ""
}

func (o *Object) firstText(names ...string) string {
	for _, name := range names {
		if s := o.Text(name); s != "" {
			return s
		}
	}
	return ""
}

func (o *Object) numberedLabel(prefix, name string) string {
	if _, ok := o.Get(name).Number(); !ok {
		return ""
	}
	return prefix + string(o.Get(name).Raw())
}

// bestHash returns the SHA-256, or else the first hash.
func (o *Object) bestHash() (best string) {
	for name, hash := range o.Get("hashes").Members() {
		if best == "" || value.HashName(name) == "SHA-256" {
			best = cmp.Or(text(hash), best)
		}
	}
	return best
}

func oneLine(s string) string {
	var line []rune
	for word := range strings.FieldsSeq(s) {
		if len(line) > 0 {
			line = append(line, ' ')
		}
		for _, r := range Printable(word) {
			line = append(line, r)
			if len(line) > maxLabel {
				return string(line[:maxLabel-1]) + "…"
			}
		}
	}
	return string(line)
}

// Printable makes foreign text safe for a Postgres text column and for strict JSON:
// NUL and each byte that is not UTF-8 are spelt as \xNN. All other text is unchanged.
func Printable(s string) string {
	if utf8.ValidString(s) && strings.IndexByte(s, 0) < 0 {
		return s
	}
	out := make([]byte, 0, len(s)+8)
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if r == 0 || (r == utf8.RuneError && size == 1) {
			out = fmt.Appendf(out, `\x%02x`, s[0])
		} else {
			out = append(out, s[:size]...)
		}
		s = s[size:]
	}
	return string(out)
}
