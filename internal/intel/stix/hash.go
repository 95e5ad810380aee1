package stix

import "strings"

// HashName returns STIX's spelling of an algorithm's name: SHA-256 for sha256, SHA256 or sha_256.
// A name that it does not know comes back in upper case.
func HashName(name string) string {
	name = strings.ToUpper(Printable(strings.TrimSpace(name[:min(len(name), maxName)])))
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

// hexLength returns the number of digits in a hash, or 0 if that is not fixed or not known.
func hexLength(algorithm string) int {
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
	for _, algorithm := range []string{"MD5", "SHA-1", "SHA-224", "SHA-256", "TLSH", "SHA-384", "SHA-512"} {
		if hexLength(algorithm) == digits {
			return algorithm
		}
	}
	return ""
}

func isHex(s string) bool { return strings.TrimLeft(s, "0123456789abcdefABCDEF") == "" }
