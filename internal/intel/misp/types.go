package misp

import (
	"cmp"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/custody/custody/internal/intel/stix/author"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/platform/truncate"
)

// fact is a value of a MISP type in STIX's terms: as an observable, and as the pattern that looks for it.
type fact struct {
	name       string
	observable author.Object
	// language is that of the pattern, unless it is STIX's.
	pattern, language string
	// cve is set instead for a vulnerability.
	cve string
}

const nameRunes = 200

var cveForm = regexp.MustCompile(`^CVE-\d{4}-\d{4,}$`)

// read reports false if the text lacks the form that its type calls for.
func read(kind, text string) (fact, bool) {
	if text == "" {
		return fact{}, false
	}
	v := value.Parse(text)
	switch kind {
	case "ip", "ip-src", "ip-dst":
		return ofValue(v, value.IP)
	case "domain", "hostname", "onion-address":
		return ofValue(v, value.Domain, value.IP)
	case "email", "email-src", "email-dst", "email-reply-to", "whois-registrant-email", "dns-soa-email":
		return ofValue(v, value.Email)
	case "url", "uri", "link":
		if v.Kind == value.URL || (kind == "url" && (v.Kind == value.Domain || v.Kind == value.IP)) {
			return ofValue(v, v.Kind)
		}
	case "md5", "sha1", "sha224", "sha256", "sha384", "sha512", "sha3-224", "sha3-256", "sha3-384", "sha3-512", "tlsh":
		v.Algorithm = value.HashName(kind)
		f, ok := ofValue(v, value.Hash)
		return f, ok && len(v.Text) == value.HexLength(v.Algorithm)
	case "ssdeep", "imphash", "authentihash", "pehash", "impfuzzy", "vhash", "telfhash", "cdhash", "sha512/224", "sha512/256":
		if v.Kind == "" {
			v = value.Value{Kind: value.Hash, Text: text}
		}
		v.Algorithm = value.HashName(kind)
		return ofValue(v, value.Hash)
	case "filename", "email-attachment", "attachment", "pdb":
		return ofProperty("file", "name", text), true
	case "regkey":
		return ofProperty("windows-registry-key", "key", withFullHive(text)), true
	case "mutex":
		return ofProperty("mutex", "name", text), true
	case "mac-address":
		address, err := net.ParseMAC(text)
		return ofProperty("mac-addr", "value", address.String()), err == nil
	case "email-subject":
		f := ofProperty("email-message", "subject", text)
		f.observable.With("is_multipart", false)
		return f, true
	case "as":
		number, err := strconv.ParseUint(strings.TrimPrefix(strings.ToUpper(text), "AS"), 10, 32)
		digits := strconv.FormatUint(number, 10)
		return fact{
			name: "AS" + digits, pattern: "[autonomous-system:number = " + digits + "]",
			observable: author.Observable("autonomous-system", author.Object{"number": number}),
		}, err == nil
	case "vulnerability":
		if cve := strings.ToUpper(text); cveForm.MatchString(cve) {
			return fact{cve: cve}, true
		}
	}
	return ofOtherType(kind, text), true
}

// withFullHive spells a registry key as STIX demands.
func withFullHive(key string) string {
	short, _, _ := strings.Cut(key, `\`)
	full := map[string]string{
		"HKLM": "HKEY_LOCAL_MACHINE", "HKCU": "HKEY_CURRENT_USER", "HKCR": "HKEY_CLASSES_ROOT", "HKU": "HKEY_USERS", "HKCC": "HKEY_CURRENT_CONFIG",
	}[strings.ToUpper(short)]
	return cmp.Or(full, short) + key[len(short):]
}

func ofValue(v value.Value, allowed ...value.Kind) (fact, bool) {
	return fact{name: v.Text, observable: author.ObservableOf(v), pattern: author.Pattern(v)}, slices.Contains(allowed, v.Kind)
}

func ofProperty(stixType, property, text string) fact {
	return fact{
		name: truncate.RunesThenEllipsis(text, nameRunes), pattern: "[" + author.Comparison(stixType+":"+property, text) + "]",
		observable: author.Observable(stixType, author.Object{property: text}),
	}
}

// ofOtherType keeps what STIX has no type for. Its pattern asks for the type as well as the text,
// so that a user agent or a pattern in a file never becomes a live domain for looking like one.
func ofOtherType(kind, text string) fact {
	const custom = "x-misp-attribute"
	firstLine, _, _ := strings.Cut(text, "\n")
	f := fact{
		name:    truncate.RunesThenEllipsis(kind+": "+strings.TrimSpace(firstLine), nameRunes),
		pattern: "[" + author.Comparison(custom+":x_misp_type", kind) + " AND " + author.Comparison(custom+":x_misp_value", text) + "]",
	}
	f.observable = author.Observable(custom, author.Object{"x_misp_type": kind, "x_misp_value": text}).With("name", f.name)
	switch kind {
	case "yara", "sigma", "snort", "suricata":
		f.pattern, f.language = text, kind
	case "stix2-pattern":
		f.pattern = text
	}
	return f
}
