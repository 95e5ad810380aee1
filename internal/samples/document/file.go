package document

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/custody/custody/internal/samples/archive"
)

// file is one file as a reader sees it, with what has been found so far.
type file struct {
	Content
	// data must not be changed.
	data []byte
	// passwords are tried on what is encrypted. A mail adds those that its text gives, for its children.
	passwords []string
	// budget is what the whole upload may still unpack.
	budget *archive.Budget

	request Request
	// out takes the bytes of the children, of which written have gone to it.
	out      io.Writer
	written  int64
	children []Child
	causes   []Cause
	// limit is the limit of the upload that kept children from being unpacked.
	limit Cause
}

// fact notes a value that is not empty, under a name in snake case.
func (f *file) fact(name, value string) {
	if value = strings.TrimSpace(value); value != "" {
		f.Facts[name] = value
	}
}

// find keeps the first few findings of each code, so that no number of one kind can hide another.
func (f *file) find(code Code, format string, arguments ...any) {
	finding := Finding{Code: code, Severity: meanings[code].severity, Detail: line(fmt.Sprintf(format, arguments...))}
	alike := 0
	for _, earlier := range f.Findings {
		if earlier.Code == code {
			alike++
		}
	}
	if alike < maxAlike && !slices.Contains(f.Findings, finding) {
		f.Findings = append(f.Findings, finding)
	}
}

// notOpened says that a part holds content which was not read, and why. An error that wraps no [Cause] counts as damage.
func (f *file) notOpened(part string, err error) {
	f.find(NotOpened, "%s: %v", part, err)
	if cause := causeOf(err); len(f.causes) < maxAlike && !slices.Contains(f.causes, cause) {
		f.causes = append(f.causes, cause)
	}
}

func (f *file) warn(format string, arguments ...any) {
	if len(f.Warnings) >= maxWarnings {
		return
	}
	if warning := line(fmt.Sprintf(format, arguments...)); !slices.Contains(f.Warnings, warning) {
		f.Warnings = append(f.Warnings, warning)
	}
}
