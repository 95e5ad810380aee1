package static

import (
	"bytes"
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"strings"
)

// elfSectionFields are the byte ranges of the header that locate the section table, by class.
var elfSectionFields = map[string][2][2]int{
	FormatELF32: {{32, 36}, {46, 52}},
	FormatELF64: {{40, 48}, {58, 64}},
}

func isELF(data []byte) bool { return bytes.HasPrefix(data, []byte(elf.ELFMAG)) }

func readELF(f *findings) {
	switch class := byteRange(f.data, elf.EI_CLASS, 1); {
	case bytes.Equal(class, []byte{byte(elf.ELFCLASS32)}):
		f.format = FormatELF32
	case bytes.Equal(class, []byte{byte(elf.ELFCLASS64)}):
		f.format = FormatELF64
	default:
		f.warn("the ELF header names no known class")
		return
	}
	file, err := elf.NewFile(bytes.NewReader(f.data))
	if err != nil {
		f.warn("the ELF headers are damaged: %v", err)
		// The loader ignores the section table, so a program still runs with that cut off or garbled.
		if file, err = elf.NewFile(withoutSectionTable{bytes.NewReader(f.data), f.format}); err != nil {
			return
		}
	}
	f.architecture, f.entryPoint = elfArchitecture(file), file.Entry
	if len(file.Sections) == 0 {
		addELFSegments(f, file)
		addELFDynamicSegment(f, file)
		return
	}
	addELFSections(f, file)
	addELFDynamicSections(f, file)
}

// withoutSectionTable reads an ELF file as if its header named no sections.
type withoutSectionTable struct {
	file   *bytes.Reader
	format string
}

func (r withoutSectionTable) ReadAt(into []byte, offset int64) (int, error) {
	n, err := r.file.ReadAt(into, offset)
	for _, field := range elfSectionFields[r.format] {
		for at := max(int64(field[0]), offset); at < int64(field[1]) && at-offset < int64(n); at++ {
			into[at-offset] = 0
		}
	}
	return n, err
}

func elfArchitecture(file *elf.File) string {
	switch file.Machine {
	case elf.EM_386:
		return "x86"
	case elf.EM_AARCH64:
		return "arm64"
	}
	name, known := strings.CutPrefix(file.Machine.String(), "EM_")
	if !known || file.Machine == elf.EM_NONE || strings.Contains(name, "+") {
		return unknownArchitecture
	}
	return strings.ToLower(name)
}

func addELFSections(f *findings, file *elf.File) {
	for _, s := range file.Sections {
		if s.Type == elf.SHT_NULL {
			continue
		}
		section := Section{Name: s.Name, VirtualSize: s.Size, RawSize: s.FileSize}
		if s.Type == elf.SHT_NOBITS {
			section.RawSize = 0
		}
		f.addSection(section, s.Offset, access{
			read: s.Flags&elf.SHF_ALLOC != 0, write: s.Flags&elf.SHF_WRITE != 0, execute: s.Flags&elf.SHF_EXECINSTR != 0,
		})
	}
}

// addELFSegments stands the loaded segments in for sections, which packers leave out.
func addELFSegments(f *findings, file *elf.File) {
	f.warn("the file has no section table, so its loaded segments are listed")
	for i, s := range file.Progs {
		if s.Type == elf.PT_LOAD {
			f.addSection(Section{Name: fmt.Sprintf("LOAD%d", i), VirtualSize: s.Memsz, RawSize: s.Filesz}, s.Off, access{
				read: s.Flags&elf.PF_R != 0, write: s.Flags&elf.PF_W != 0, execute: s.Flags&elf.PF_X != 0,
			})
		}
	}
}

func addELFDynamicSections(f *findings, file *elf.File) {
	libraries, err := file.ImportedLibraries()
	if err != nil {
		f.warn("the needed libraries cannot be read: %v", err)
	}
	for _, library := range libraries {
		f.addLibrary(library)
	}
	symbols, err := file.DynamicSymbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		f.warn("the dynamic symbols cannot be read: %v", err)
	}
	addELFSymbols(f, symbols)
}

// addELFSymbols sorts dynamic symbols into imports and exports. Only one with a version names its library.
func addELFSymbols(f *findings, symbols []elf.Symbol) {
	room := true
	for _, s := range symbols {
		switch {
		case s.Name == "" || elf.ST_BIND(s.Info) == elf.STB_LOCAL:
		case s.Section == elf.SHN_UNDEF:
			f.addImport(cmp.Or(s.Library, anyLibrary), s.Name)
		case room && s.Section != elf.SHN_ABS: // the absolute ones are the names of versions
			room = f.addExport(s.Name)
		}
	}
}
