package document

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// file is one file as a reader sees it, with what has been found so far.
type file struct {
	Content
	data []byte
	// passwords are tried on what is encrypted. A mail adds those that its text gives, for its children.
	passwords []string
	// hold takes a file that this one holds. It reports whether there is room for more.
	hold func(name string, content io.Reader) bool
}

func newFile(data []byte, passwords []string, hold func(string, io.Reader) bool) *file {
	return &file{data: data, passwords: passwords, hold: hold, Content: Content{
		Facts: map[string]string{}, Links: []string{}, Findings: []Finding{}, Macros: []Macro{}, Warnings: []string{},
	}}
}

// fact notes a value that is not empty, under a name in snake case.
func (f *file) fact(name, value string) {
	if value = strings.TrimSpace(value); value != "" {
		f.Facts[name] = value
	}
}

func (f *file) find(code Code, format string, arguments ...any) {
	finding := Finding{Code: code, Severity: meanings[code].severity, Detail: fmt.Sprintf(format, arguments...)}
	if !slices.Contains(f.Findings, finding) {
		f.Findings = append(f.Findings, finding)
	}
}

// notOpened says that a part holds content which was not read, and why.
func (f *file) notOpened(part string, cause error) { f.find(NotOpened, "%s: %v", part, cause) }

func (f *file) warn(format string, arguments ...any) {
	f.Warnings = append(f.Warnings, fmt.Sprintf(format, arguments...))
}
