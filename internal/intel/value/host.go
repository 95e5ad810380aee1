package value

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
)

const maxHostBytes = 253

// punycode maps a name as a browser does. It lets underscores pass, which real hosts have.
var punycode = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.ValidateLabels(false))

// parseHost reads the host of a URL or a mail address: a name of one label or more, or an address.
func parseHost(s string) (string, bool) {
	address, ok := parseIP(s)
	switch {
	case !ok:
		return parseHostName(s)
	case strings.Contains(address, ":"):
		return "[" + address + "]", true
	}
	return address, true
}

// parseHostName returns a name in lower case punycode, without a final dot.
func parseHostName(s string) (string, bool) {
	if len(s) > utf8.UTFMax*maxHostBytes {
		return "", false
	}
	if !isASCII(s) {
		var err error
		if s, err = punycode.ToASCII(s); err != nil {
			return "", false
		}
	}
	s = strings.TrimSuffix(s, ".")
	for i := range len(s) {
		if s[i] != '.' && !isLabelByte(s[i]) {
			return "", false
		}
	}
	if s == "" || len(s) > maxHostBytes || s[0] == '.' || s[len(s)-1] == '.' || strings.Contains(s, "..") {
		return "", false
	}
	return strings.ToLower(s), true
}

func isLabelByte(c byte) bool { return isAlphanumeric(c) || c == '-' || c == '_' }

func isAlphanumeric(c byte) bool { return isLetter(c) || ('0' <= c && c <= '9') }

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}

func lastLabel(host string) string { return host[strings.LastIndexByte(host, '.')+1:] }

// isDomain leaves out versions and technique ids, which end in a number, and file names that no domain can end as.
func isDomain(host string) bool {
	last := lastLabel(host)
	if len(last) == len(host) || len(last) < 2 || !isLetter(last[0]) {
		return false
	}
	return !isFileExtension(last) || HasKnownSuffix(host)
}

// HasKnownSuffix reports whether a name in lower case ends in a public suffix, or in one that is reserved for special use.
func HasKnownSuffix(host string) bool {
	switch lastLabel(host) {
	case "example", "test", "invalid", "localhost", "local", "internal", "onion", "alt":
		return true
	}
	// Some countries delegate only at the second level, as in co.za.
	suffix, delegated := publicsuffix.PublicSuffix(host)
	return delegated || strings.Contains(suffix, ".")
}

// IsPublicSuffix reports whether the value is a name under which anyone can register one, such as co.uk.
func (v Value) IsPublicSuffix() bool {
	if v.Kind != Domain {
		return false
	}
	suffix, delegated := publicsuffix.PublicSuffix(v.Text)
	_, parent, hasParent := strings.Cut(v.Text, ".")
	if suffix != v.Text || delegated || !hasParent {
		return suffix == v.Text
	}
	// A cloud lists every one of its machines' names by a wildcard, and each is one host.
	sibling, _ := publicsuffix.PublicSuffix("any." + parent)
	return sibling != "any."+parent
}

// isFileExtension knows those that reports are full of. The first line's are top-level domains too.
func isFileExtension(label string) bool {
	switch label {
	case "zip", "mov", "py", "sh", "md", "so", "rs", "ps", "pm", "cab", "one", "app", "java", "pub", "pf", "ko", "run", "save",
		"exe", "dll", "sys", "bat", "cmd", "ps1", "vbs", "vbe", "js", "jar", "hta", "lnk", "scr", "msi", "cpl", "apk", "elf", "dylib",
		"bin", "dat", "tmp", "log", "ini", "cfg", "conf", "txt", "csv", "json", "xml", "yml", "yaml", "plist", "db",
		"doc", "docx", "docm", "dotm", "xls", "xlsx", "xlsm", "ppt", "pptx", "pdf", "rtf", "eml", "msg",
		"htm", "html", "php", "asp", "aspx", "jsp", "css", "jpg", "jpeg", "png", "gif", "svg", "rar", "gz", "tar", "iso", "img":
		return true
	}
	return false
}
