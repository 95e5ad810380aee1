package feed

import (
	"io"
	"path/filepath"
	"strings"

	"github.com/custody/custody/internal/intel/stix"
)

// FormatOfFile returns the format that a file's extension stands for, before any .gz. It returns "" for
// another extension, and for JSON under any name. It reads the start of the content.
func FormatOfFile(name string, content io.Reader) string {
	var format string
	switch filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz")) {
	case ".csv", ".tsv":
		format = CSV
	case ".txt", ".list", ".lst", ".hosts", ".ipset", ".netset":
		format = List
	case ".html", ".htm", ".md", ".text":
		format = Text
	default:
		return ""
	}
	const anySize = 1 << 40
	if head, _ := peek(stix.Unpack(content, stix.Limits{BodyBytes: anySize})); jsonStart.Match(head) {
		return ""
	}
	return format
}
