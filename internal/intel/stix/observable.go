package stix

import (
	"net/netip"
	"regexp"
	"strings"

	"github.com/custody/custody/internal/platform/input"
)

// Kind is the sort of thing that an [Observable] names.
type Kind string

// The kinds.
const (
	IP     Kind = "ip"
	Domain Kind = "domain"
	URL    Kind = "url"
	Email  Kind = "email"
	Hash   Kind = "hash"
)

// Observable is a value that can be searched for.
type Observable struct {
	Kind Kind
	// Text is normalised by its form alone, never by Kind, so it is all that a search compares. It is [Printable].
	Text string
	// Algorithm is the [HashName] of a hash, where it is known.
	Algorithm string
}

// Prefix returns the range, if the value is one of more than a single address.
func (v Observable) Prefix() (netip.Prefix, bool) {
	if v.Kind != IP {
		return netip.Prefix{}, false
	}
	prefix, err := netip.ParsePrefix(v.Text)
	return prefix, err == nil
}

var (
	ssdeepForm = regexp.MustCompile(`^\d+:[A-Za-z0-9+/]*:[A-Za-z0-9+/]*$`)
	schemeForm = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*://`)
)

// ParseValue normalises a search term, and tells its Kind by its form and a hash's Algorithm by its length.
// A term of no known form has an empty Kind, and still the Text under which it would be stored.
func ParseValue(s string) Observable {
	s = Printable(input.Refang(s))
	if address, ok := parseIP(s); ok {
		return Observable{Kind: IP, Text: address}
	}
	if hash, ok := parseHash(s); ok {
		return hash
	}
	if strings.ContainsAny(s, "/?#") {
		return parseURL(s)
	}
	s = strings.ToLower(s)
	if strings.LastIndexByte(s, '@') > 0 {
		// Mail servers may tell the case of the local part apart, but none in common use does.
		return Observable{Kind: Email, Text: s}
	}
	if name := strings.TrimSuffix(s, "."); isDomain(name) {
		return Observable{Kind: Domain, Text: name}
	}
	return Observable{Text: s}
}

func parseIP(s string) (string, bool) {
	if address, err := netip.ParseAddr(s); err == nil {
		return address.Unmap().String(), true
	}
	if !strings.Contains(s, "/") {
		return "", false
	}
	prefix, err := netip.ParsePrefix(s)
	switch {
	case err != nil:
		return "", false
	case prefix.IsSingleIP():
		return prefix.Addr().Unmap().String(), true
	}
	return prefix.Masked().String(), true
}

func parseHash(s string) (Observable, bool) {
	if ssdeepForm.MatchString(s) {
		return Observable{Hash, s, "SSDEEP"}, true
	}
	// A TLSH is written both with and without its version.
	if len(s) == hexLength("TLSH")+2 && strings.EqualFold(s[:2], "T1") {
		s = s[2:]
	}
	if len(s) < hexLength("MD5") || !isHex(s) {
		return Observable{}, false
	}
	return Observable{Hash, strings.ToLower(s), usualHash(len(s))}, true
}

// parseURL folds the scheme and the host. It does without net/url, which refuses
// much that stands in feeds and escapes the rest anew.
func parseURL(s string) Observable {
	scheme := schemeForm.FindString(s)
	rest := s[len(scheme):]
	end := strings.IndexAny(rest, "/?#")
	if end < 0 {
		end = len(rest)
	}
	start := strings.LastIndexByte(rest[:end], '@') + 1
	host := strings.ToLower(rest[start:end])

	url := Observable{Text: strings.ToLower(scheme) + rest[:start] + host + rest[end:]}
	if scheme != "" || strings.Contains(host, ".") {
		url.Kind = URL
	}
	return url
}

// isDomain wants a last label that is no number, which leaves out versions and technique ids.
func isDomain(s string) bool {
	dot := strings.LastIndexByte(s, '.')
	return dot > 0 && strings.Trim(s[dot+1:], "0123456789") != "" && !strings.ContainsAny(s, " \t\r\n:\\,;'\"()[]<>")
}
