// Package value is Custody's one idea of an address, a domain, a URL, a mail address and a hash:
// how it is recognised and spelt, what it covers, and whether an indicator of it is live.
//
// Everything here is a pure function, so search, rules, reports and the disclosure check cannot disagree.
package value

import (
	"net/netip"
	"strings"
	"unicode"
)

// Kind is the sort of thing that a value names.
type Kind string

// The kinds.
const (
	// IP is an address or a range.
	IP     Kind = "ip"
	Domain Kind = "domain"
	URL    Kind = "url"
	Email  Kind = "email"
	Hash   Kind = "hash"
	// Name is a file name, a path, a process or an app id. Only its place says that it is one, and it is never live.
	Name Kind = "name"
)

// Value is a value in its canonical form.
type Value struct {
	Kind Kind
	// Text is all that two values are compared by.
	Text string
	// Algorithm is the [HashName] of a hash, where it is known.
	Algorithm string
}

// Parse reads one value as a person or a feed writes it: padded, defanged, in any letter case, or with a port.
// Its form alone decides its kind. Text of no known form has an empty Kind, and still a Text to search by.
func Parse(typed string) Value {
	s := Refang(typed)
	if address, ok := parseIP(s); ok {
		return Value{Kind: IP, Text: address}
	}
	if hash, ok := parseHash(s); ok {
		return hash
	}
	if url, ok := parseURL(s); ok {
		return url
	}
	if mail, ok := parseEmail(s); ok {
		return mail
	}
	// A list writes a domain with all its subdomains as *.bad.example or .bad.example, which is what a domain covers anyway.
	name, _ := cutPort(strings.TrimPrefix(strings.TrimPrefix(s, "*"), "."))
	if host, ok := parseHostName(name); ok && isDomain(host) {
		return Value{Kind: Domain, Text: host}
	}
	return Value{Text: strings.ToLower(s)}
}

// Prefix returns the range, if the value is one of more than a single address.
func (v Value) Prefix() (netip.Prefix, bool) {
	if v.Kind != IP || !strings.Contains(v.Text, "/") {
		return netip.Prefix{}, false
	}
	prefix, err := netip.ParsePrefix(v.Text)
	return prefix, err == nil
}

// Network returns a range, or an address as a range of one.
func (v Value) Network() (netip.Prefix, bool) {
	if v.Kind == IP && !strings.Contains(v.Text, "/") {
		address, err := netip.ParseAddr(v.Text)
		return netip.PrefixFrom(address, address.BitLen()), err == nil
	}
	return v.Prefix()
}

// Host returns the domain or the address that a URL or a mail address is at. Any other value is returned as it is.
func (v Value) Host() Value {
	var host string
	switch v.Kind {
	case URL:
		host, _ = cutPort(splitURL(v.Text).host)
	case Email:
		host = v.Text[strings.LastIndexByte(v.Text, '@')+1:]
	default:
		return v
	}
	if address, ok := parseIP(host); ok {
		return Value{Kind: IP, Text: address}
	}
	return Value{Kind: Domain, Text: host}
}

func parseIP(s string) (string, bool) {
	if s == "" || (!isHexDigit(s[0]) && s[0] != ':' && s[0] != '[') || strings.ContainsFunc(s, notInAddress) {
		return "", false
	}
	if strings.Contains(s, "/") {
		return parseRange(s)
	}
	host, _ := cutPort(s)
	address, err := netip.ParseAddr(strings.TrimSuffix(strings.TrimPrefix(host, "["), "]"))
	if err != nil {
		return "", false
	}
	return address.Unmap().String(), true
}

func notInAddress(r rune) bool {
	return r > unicode.MaxASCII || (!isHexDigit(byte(r)) && !strings.ContainsRune(".:/[]", r))
}

func parseRange(s string) (string, bool) {
	const mappedBits = 96
	prefix, err := netip.ParsePrefix(s)
	if err != nil {
		return "", false
	}
	if prefix.Addr().Is4In6() && prefix.Bits() >= mappedBits {
		prefix = netip.PrefixFrom(prefix.Addr().Unmap(), prefix.Bits()-mappedBits)
	}
	if prefix.IsSingleIP() {
		return prefix.Addr().String(), true
	}
	return prefix.Masked().String(), true
}

// cutPort leaves the colons of an IPv6 address without brackets alone.
func cutPort(s string) (host, port string) {
	colon := strings.LastIndexByte(s, ':')
	if colon <= 0 || len(s)-colon > len(":65535") || !isDigits(s[colon+1:]) {
		return s, ""
	}
	if s[colon-1] != ']' && strings.IndexByte(s, ':') != colon {
		return s, ""
	}
	return s[:colon], s[colon+1:]
}

const notInLocalPart = " \t\r\n<>(),;:\\"

func parseEmail(s string) (Value, bool) {
	if _, address, named := strings.Cut(s, "<"); named && strings.HasSuffix(address, ">") {
		s = strings.TrimSuffix(address, ">")
	}
	at := strings.LastIndexByte(s, '@')
	if at <= 0 {
		return Value{}, false
	}
	// Mail servers may tell the case of the local part apart, but none in common use does.
	local := strings.TrimPrefix(strings.ToLower(s[:at]), "mailto:")
	host, ok := parseHost(s[at+1:])
	if !ok || local == "" || !strings.ContainsAny(host, ".:") || strings.ContainsAny(local, notInLocalPart) {
		return Value{}, false
	}
	return Value{Kind: Email, Text: local + "@" + host}, true
}

func isDigits(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
}
