package value

import (
	"regexp"
	"strings"
)

// HashName returns STIX's spelling of an algorithm's name: SHA-256 for sha256, SHA256 or sha_256.
// A name that it does not know comes back in upper case.
func HashName(name string) string {
	name = strings.ToUpper(strings.TrimSpace(name))
	switch bare := strings.ReplaceAll(strings.ReplaceAll(name, "-", ""), "_", ""); bare {
	case "MD5", "SSDEEP", "TLSH":
		return bare
	case "SHA1", "SHA224", "SHA256", "SHA384", "SHA512":
		return "SHA-" + bare[len("SHA"):]
	case "SHA3224", "SHA3256", "SHA3384", "SHA3512":
		return "SHA3-" + bare[len("SHA3"):]
	}
	return name
}

// HexLength returns the number of digits in a hash, or 0 if that is not fixed or not known.
func HexLength(algorithm string) int {
	switch algorithm {
	case "MD5":
		return 32
	case "SHA-1":
		return 40
	case "SHA-224", "SHA3-224":
		return 56
	case "SHA-256", "SHA3-256":
		return 64
	case "TLSH":
		return 70
	case "SHA-384", "SHA3-384":
		return 96
	case "SHA-512", "SHA3-512":
		return 128
	}
	return 0
}

// usualHash returns the most common algorithm with that many digits, or "".
func usualHash(digits int) string {
	switch digits {
	case 32:
		return "MD5"
	case 40:
		return "SHA-1"
	case 56:
		return "SHA-224"
	case 64:
		return "SHA-256"
	case 70:
		return "TLSH"
	case 96:
		return "SHA-384"
	case 128:
		return "SHA-512"
	}
	return ""
}

var ssdeepForm = regexp.MustCompile(`^\d+:[A-Za-z0-9+/]+:[A-Za-z0-9+/]*$`)

func parseHash(s string) (Value, bool) {
	// A time of day has the form of an ssdeep too.
	if len(s) > len("00:00:00") && strings.Count(s, ":") == 2 && ssdeepForm.MatchString(s) {
		return Value{Hash, s, "SSDEEP"}, true
	}
	// A TLSH is written both with and without its version.
	if len(s) == HexLength("TLSH")+2 && strings.EqualFold(s[:2], "T1") {
		s = s[2:]
	}
	algorithm := usualHash(len(s))
	if algorithm == "" || strings.TrimLeft(s, "0123456789abcdefABCDEF") != "" {
		return Value{}, false
	}
	return Value{Hash, strings.ToLower(s), algorithm}, true
}

func isHexDigit(c byte) bool { return ('0' <= c && c <= '9') || ('a' <= c|0x20 && c|0x20 <= 'f') }
