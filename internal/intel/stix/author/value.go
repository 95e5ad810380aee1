package author

import (
	"strings"
	"time"

	"github.com/custody/custody/internal/intel/value"
)

// ObservableOf starts the observable of an address, a domain, a URL, a mail address or a hash of a known algorithm.
func ObservableOf(v value.Value) Object {
	if v.Kind == value.Hash {
		return Observable("file", Object{"hashes": Object{v.Algorithm: v.Text}})
	}
	return Observable(typeOf(v), Object{"value": v.Text})
}

var patternEscaper = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

// Pattern writes the pattern that looks for a value which [ObservableOf] takes.
func Pattern(v value.Value) string {
	path := "value"
	if v.Kind == value.Hash {
		path = "hashes.'" + v.Algorithm + "'"
	}
	return "[" + Comparison(typeOf(v)+":"+path, v.Text) + "]"
}

// Comparison writes the part of a pattern that asks for a text at a path.
func Comparison(path, text string) string { return path + " = '" + patternEscaper.Replace(text) + "'" }

// Indicator starts an indicator of malicious activity that is named after its value, and valid from its creation.
func Indicator(id string, created time.Time, v value.Value) Object {
	return New(id, created).With("name", v.Text).With("indicator_types", []string{"malicious-activity"}).
		With("pattern", Pattern(v)).With("pattern_type", "stix").With("valid_from", Timestamp(created))
}

// Vulnerability starts the vulnerability of a CVE id.
func Vulnerability(cve string, created time.Time) Object {
	return New(ID("vulnerability", cve), created).With("name", cve).
		With("external_references", []Object{{"source_name": "cve", "external_id": cve}})
}

func typeOf(v value.Value) string {
	switch v.Kind {
	case value.IP:
		if strings.Contains(v.Text, ":") {
			return "ipv6-addr"
		}
		return "ipv4-addr"
	case value.Domain:
		return "domain-name"
	case value.URL:
		return "url"
	case value.Email:
		return "email-addr"
	default:
		return "file"
	}
}
