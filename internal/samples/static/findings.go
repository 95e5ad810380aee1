package static

import (
	"fmt"
	"slices"

	"github.com/custody/custody/internal/intel/stix"
)

// The bounds of a Report.
const (
	maxSections = 1024
	maxImports  = 16384 // libraries and functions together
	maxExports  = 16384
	maxWarnings = 64
	maxName     = 512
)

const (
	unknownArchitecture = "unknown"
	anyLibrary          = "*"

	flagRead    = "read"
	flagWrite   = "write"
	flagExecute = "execute"
)

// findings are what a reader has found in a file. Their methods keep the bounds, and make all text printable.
type findings struct {
	data []byte
	// reader is zero until one has recognised the file.
	reader reader

	format, architecture   string
	entryPoint             uint64
	compileTime, subsystem string
	imphash                string
	imports, delayImports  map[string][]string
	exports                []string
	sections               []Section
	code                   [][]byte
	warnings               []string

	importCount int
	// sectionBytesLeft is how many more bytes of sections are read. Each of them may claim the whole file.
	sectionBytesLeft int
}

func newFindings(data []byte) *findings {
	return &findings{
		data: data, format: FormatUnknown, architecture: unknownArchitecture, sectionBytesLeft: 2 * len(data),
		imports: map[string][]string{}, exports: []string{}, sections: []Section{}, warnings: []string{},
	}
}

func (f *findings) warn(format string, args ...any) {
	if len(f.warnings) == maxWarnings {
		return
	}
	if warning := printable(fmt.Sprintf(format, args...)); !slices.Contains(f.warnings, warning) {
		f.warnings = append(f.warnings, warning)
	}
}

// access is what a section may be used for.
type access struct{ read, write, execute bool }

func (a access) flags() []string {
	flags := []string{}
	if a.read {
		flags = append(flags, flagRead)
	}
	if a.write {
		flags = append(flags, flagWrite)
	}
	if a.execute {
		flags = append(flags, flagExecute)
	}
	return flags
}

// addSection completes s from the content that starts at offset.
func (f *findings) addSection(s Section, offset uint64, a access) {
	if len(f.sections) == maxSections {
		f.warn("only the first %d sections are listed", maxSections)
		return
	}
	content := byteRange(f.data, offset, s.RawSize)
	if uint64(len(content)) < s.RawSize {
		f.warn("section %q runs past the end of the file", s.Name)
	}
	if len(content) > f.sectionBytesLeft {
		f.warn("sections overlap, and not all of their content is measured")
		content = content[:f.sectionBytesLeft]
	}
	f.sectionBytesLeft -= len(content)

	s.Name, s.Entropy, s.Flags = printable(s.Name), entropy(content), a.flags()
	f.sections = append(f.sections, s)
	if a.execute {
		f.code = append(f.code, content)
	}
}

// addLibrary lists a library even if no function is known to come from it.
func (f *findings) addLibrary(library string) {
	library = printable(library)
	if f.imports[library] == nil && f.countImport() {
		f.imports[library] = []string{}
	}
}

func (f *findings) addImport(library, function string) {
	f.addLibrary(library)
	if f.countImport() {
		library = printable(library)
		f.imports[library] = append(f.imports[library], printable(function))
	}
}

func (f *findings) addDelayImport(library, function string) {
	if f.addImport(library, function); f.importsFull() {
		return
	}
	if f.delayImports == nil {
		f.delayImports = map[string][]string{}
	}
	library = printable(library)
	f.delayImports[library] = append(f.delayImports[library], printable(function))
}

func (f *findings) countImport() bool {
	if f.importCount++; f.importCount == maxImports+1 {
		f.warn("only the first %d imports are listed", maxImports)
	}
	return !f.importsFull()
}

func (f *findings) importsFull() bool { return f.importCount > maxImports }

// addExport reports whether there was room.
func (f *findings) addExport(name string) bool {
	if len(f.exports) == maxExports {
		f.warn("only the first %d exports are listed", maxExports)
		return false
	}
	f.exports = append(f.exports, printable(name))
	return true
}

func printable(s string) string { return stix.Printable(s[:min(len(s), maxName)]) }
