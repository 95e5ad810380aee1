package static

import (
	"bytes"
	"slices"
	"strings"

	"github.com/custody/custody/internal/intel/value"
)

const (
	maxExtracted       = 1024
	maxExtractedLength = 2048
)

var (
	urlSchemes = []string{"http", "https", "sftp", "tftp", "ftp", "ftps", "ws", "wss", "tcp", "udp"}
	// registryRoots start a key. Programs pass the hive apart from the path, so the usual first folders count too.
	registryRoots = []string{
		`HKEY_LOCAL_MACHINE`, `HKEY_CURRENT_USER`, `HKEY_CLASSES_ROOT`, `HKEY_USERS`, `HKEY_CURRENT_CONFIG`,
		`HKLM`, `HKCU`, `HKCR`, `HKU`, `HKCC`, `\Registry\Machine`, `\Registry\User`, `Software`, `System\CurrentControlSet`,
	}
)

// extractedValues are the addresses and keys found in strings. Finding them takes time in proportion to the text.
type extractedValues struct {
	urls, ips, registryKeys boundedSet
	versions                versions
}

func (m *extractedValues) collect(s []byte) {
	m.collectURLs(s)
	m.collectIPs(s)
	m.collectRegistryKeys(s)
	m.versions.passed(s)
}

func (m *extractedValues) collectURLs(s []byte) {
	const separator = "://"
	for {
		before, after, found := bytes.Cut(s, []byte(separator))
		if !found {
			return
		}
		start := suffixStart(before, urlSchemes)
		if start < 0 {
			s = after
			continue
		}
		address := upToAny(after, " \t\"'<>\\^`|")
		if trimmed := bytes.TrimRight(address, ".,;:)"); len(trimmed) > 0 {
			m.urls.add(s[start : len(before)+len(separator)+len(trimmed)])
		}
		s = after[len(address):]
	}
}

// collectIPs takes whole runs of digits and dots, so that no part of an object identifier passes for an address.
func (m *extractedValues) collectIPs(s []byte) {
	isPart := func(b byte) bool { return b-'0' <= 9 || b == '.' }
	for end := 0; ; {
		dot := bytes.IndexByte(s[end:], '.')
		if dot < 0 {
			return
		}
		start := end + dot
		for start > 0 && isPart(s[start-1]) {
			start--
		}
		for end += dot; end < len(s) && isPart(s[end]); {
			end++
		}
		run := bytes.Trim(s[start:end], ".")
		if len(run) > len("255.255.255.255") || bytes.Count(run, []byte(".")) != 3 {
			continue
		}
		if value.Parse(string(run)).Kind == value.IP && !m.versions.isVersion(s, start, end) {
			m.ips.add(run)
		}
	}
}

func (m *extractedValues) collectRegistryKeys(s []byte) {
	for at := 0; ; {
		i := bytes.IndexByte(s[at:], '\\')
		if i < 0 {
			return
		}
		at += i
		start := suffixStart(s[:at], registryRoots)
		// After a backslash, a root is a folder in some other path.
		if start < 0 || start > 0 && s[start-1] == '\\' {
			at++
			continue
		}
		at += len(upToAny(s[at:], "\t\""))
		m.registryKeys.add(bytes.TrimRight(s[start:at], " "))
	}
}

// suffixStart returns where the first of the words that ends s starts, in any case, or -1.
func suffixStart(s []byte, words []string) int {
	for _, word := range words {
		if start := len(s) - len(word); start >= 0 && strings.EqualFold(string(s[start:]), word) {
			return start
		}
	}
	return -1
}

func upToAny(s []byte, stops string) []byte {
	if end := bytes.IndexAny(s, stops); end >= 0 {
		return s[:end]
	}
	return s
}

// boundedSet keeps the first maxExtracted in sorted order of all that is added, in bounded memory.
type boundedSet struct{ items []string }

func (l *boundedSet) add(item []byte) {
	l.items = append(l.items, string(item[:min(len(item), maxExtractedLength)]))
	if len(l.items) == 4*maxExtracted {
		l.items = l.sorted()
	}
}

func (l *boundedSet) sorted() []string {
	items := append([]string{}, l.items...)
	slices.Sort(items)
	items = slices.Compact(items)
	return items[:min(len(items), maxExtracted)]
}
