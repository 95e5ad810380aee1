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

// findings collects what a format's parser finds. Its methods keep the bounds, and make all text printable.
type findings struct {
	data []byte

	format, architecture string
	entryPoint           uint64
	imphash              string
	imports              map[string][]string
	exports              []string
	sections             []Section
	code                 [][]byte
	warnings             []string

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

func (p *findings) warn(format string, args ...any) {
	if len(p.warnings) == maxWarnings {
		return
	}
	if warning := printable(fmt.Sprintf(format, args...)); !slices.Contains(p.warnings, warning) {
		p.warnings = append(p.warnings, warning)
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
func (p *findings) addSection(s Section, offset uint64, a access) {
	if len(p.sections) == maxSections {
		p.warn("only the first %d sections are listed", maxSections)
		return
	}
	content := byteRange(p.data, offset, s.RawSize)
	if uint64(len(content)) < s.RawSize {
		p.warn("section %q runs past the end of the file", s.Name)
	}
	if len(content) > p.sectionBytesLeft {
		p.warn("sections overlap, and not all of their content is measured")
		content = content[:p.sectionBytesLeft]
	}
	p.sectionBytesLeft -= len(content)

	s.Name, s.Entropy, s.Flags = printable(s.Name), entropy(content), a.flags()
	p.sections = append(p.sections, s)
	if a.execute {
		p.code = append(p.code, content)
	}
}

// addLibrary lists a library even if no function is known to come from it.
func (p *findings) addLibrary(library string) {
	library = printable(library)
	if p.imports[library] == nil && p.countImport() {
		p.imports[library] = []string{}
	}
}

func (p *findings) addImport(library, function string) {
	p.addLibrary(library)
	if p.countImport() {
		library = printable(library)
		p.imports[library] = append(p.imports[library], printable(function))
	}
}

func (p *findings) countImport() bool {
	if p.importCount++; p.importCount == maxImports+1 {
		p.warn("only the first %d imports are listed", maxImports)
	}
	return !p.importsFull()
}

func (p *findings) importsFull() bool { return p.importCount > maxImports }

// addExport reports whether there was room.
func (p *findings) addExport(name string) bool {
	if len(p.exports) == maxExports {
		p.warn("only the first %d exports are listed", maxExports)
		return false
	}
	p.exports = append(p.exports, printable(name))
	return true
}

func printable(s string) string { return stix.Printable(s[:min(len(s), maxName)]) }
