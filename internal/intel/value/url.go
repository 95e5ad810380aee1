package value

import (
	"net/url"
	"strings"
)

// urlParts are the pieces of a URL as they stand. Package net/url refuses much that feeds hold, and escapes the rest anew.
type urlParts struct {
	// Scheme ends in "://", and user in "@". Host has its port, and rest is the path with the query.
	scheme, user, host, rest string
}

func splitURL(s string) (u urlParts) {
	if end := strings.Index(s, "://"); end > 0 && isScheme(s[:end]) {
		u.scheme, s = s[:end+len("://")], s[end+len("://"):]
	}
	end := strings.IndexAny(s, "/?#")
	if end < 0 {
		end = len(s)
	}
	start := strings.LastIndexByte(s[:end], '@') + 1
	u.user, u.host = s[:start], s[start:end]
	u.rest, _, _ = strings.Cut(s[end:], "#")
	return u
}

func isScheme(s string) bool {
	for i := range len(s) {
		if !isAlphanumeric(s[i]) && strings.IndexByte("+.-", s[i]) < 0 {
			return false
		}
	}
	return isLetter(s[0])
}

// parseURL takes one without a scheme too, if its host is plainly a host.
func parseURL(s string) (Value, bool) {
	if !strings.ContainsAny(s, "/?#") {
		return Value{}, false
	}
	u := splitURL(s)
	u.scheme = strings.ToLower(u.scheme)
	name, port := cutPort(u.host)
	host, ok := parseHost(name)
	_, isAddress := parseIP(host)
	switch {
	case !ok, strings.ContainsAny(u.user, " \t\r\n"):
		return Value{}, false
	case u.scheme != "":
	case isAddress && isDigits(strings.TrimPrefix(u.rest, "/")):
		return Value{}, false // a mistyped range
	case !isAddress && (!isDomain(host) || strings.ContainsAny(u.rest, " \t\r\n")):
		return Value{}, false
	}
	if port != "" && port != defaultPort(u.scheme) && (u.scheme != "" || (port != "80" && port != "443")) {
		host += ":" + port
	}
	if !strings.HasPrefix(u.rest, "/") {
		u.rest = "/" + u.rest
	}
	return Value{Kind: URL, Text: u.scheme + u.user + host + u.rest}, true
}

func defaultPort(scheme string) string {
	switch scheme {
	case "http://", "ws://":
		return "80"
	case "https://", "wss://":
		return "443"
	case "ftp://":
		return "21"
	}
	return ""
}

// identity is what two spellings of a value share. For a URL that is its host and its path, with the escapes undone.
func (v Value) identity() string {
	if v.Kind != URL {
		return v.Text
	}
	u := splitURL(v.Text)
	if plain, err := url.PathUnescape(u.rest); err == nil {
		u.rest = plain
	}
	return u.host + u.rest
}

// HasPath reports whether the value is a URL of more than a site's front page.
func (v Value) HasPath() bool { return v.Kind == URL && splitURL(v.Text).rest != "/" }

// Scheme returns that of a URL that names one, with its "://".
func (v Value) Scheme() string {
	if v.Kind != URL {
		return ""
	}
	return splitURL(v.Text).scheme
}
