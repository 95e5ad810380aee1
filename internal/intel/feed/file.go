package feed

import (
	"io"
	"path/filepath"
	"strings"

	"github.com/custody/custody/internal/intel/stix"
)

var formatOfExtension = map[string]string{
	".csv": CSV, ".tsv": CSV,
	".txt": List, ".list": List, ".lst": List, ".hosts": List, ".ipset": List, ".netset": List,
	".html": Text, ".htm": Text, ".md": Text, ".text": Text,
}

// FormatOfFile returns the format that a file's extension stands for, before any .gz. It returns "" for
// another extension, and for JSON under any name. It reads the start of the content.
func FormatOfFile(name string, content io.Reader) string {
	format, known := formatOfExtension[filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))]
	if !known {
		return ""
	}
	const anySize = 1 << 40
	if head, _ := peek(stix.Unpack(content, stix.Limits{BodyBytes: anySize})); jsonStart.Match(head) {
		return ""
	}
	return format
}
