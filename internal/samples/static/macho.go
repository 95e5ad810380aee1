package static

import (
	"bytes"
	"cmp"
	"debug/macho"
	"encoding/binary"
	"strings"
)

// What debug/macho has no name for.
const (
	machoMagicFat64 = 0xcafebabf
	// A Java class has the same magic number as a universal file, and then a version of at least this.
	firstJavaVersion = 45

	machoLoadLazyDylib   = 0x20
	machoLoadWeakDylib   = 0x80000018
	machoLoadReexport    = 0x8000001f
	machoLoadUpwardDylib = 0x80000023
	machoLoadMain        = 0x80000028

	machoSymbolDebug    = 0xe0
	machoSymbolKind     = 0x0e
	machoSymbolExternal = 0x01

	machoSectionKind    = 0xff
	machoZeroFill       = 0x01
	machoLargeZeroFill  = 0x0c
	machoThreadZeroFill = 0x12
	machoInstructions   = 0x80000400

	machoMayRead  = 1
	machoMayWrite = 2
)

var machoArchitectures = map[macho.Cpu]string{
	macho.Cpu386: "x86", macho.CpuAmd64: "x86_64", macho.CpuArm: "arm", macho.CpuArm64: "arm64",
	macho.CpuPpc: "ppc", macho.CpuPpc64: "ppc64",
}

// machoCounterOffsets say where a thread command holds the program counter.
var machoCounterOffsets = map[macho.Cpu]uint64{
	macho.Cpu386: 16 + 10*4, macho.CpuAmd64: 16 + 16*8, macho.CpuArm: 16 + 15*4, macho.CpuArm64: 16 + 32*8,
}

func isMachO(data []byte) bool { return isUniversal(data) || machoByteOrder(data) != nil }

func isUniversal(data []byte) bool {
	magic, count := readUint(binary.BigEndian, data, 0, 4), readUint(binary.BigEndian, data, 4, 4)
	return (magic == uint64(macho.MagicFat) || magic == machoMagicFat64) && count > 0 && count < firstJavaVersion
}

func machoByteOrder(data []byte) binary.ByteOrder {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if magic := uint32(readUint(order, data, 0, 4)); magic == macho.Magic32 || magic == macho.Magic64 {
			return order
		}
	}
	return nil
}

func readMachO(f *findings) {
	f.format = FormatMachO
	start, size := uint64(0), uint64(len(f.data))
	if isUniversal(f.data) {
		start, size = firstSlice(f)
	}
	data := byteRange(f.data, start, size)
	order := machoByteOrder(data)
	if order == nil {
		f.warn("the universal file's first program is missing")
		return
	}
	f.architecture = cmp.Or(machoArchitectures[macho.Cpu(readUint(order, data, 4, 4))], unknownArchitecture)
	file, err := macho.NewFile(bytes.NewReader(data))
	if err != nil {
		f.warn("the Mach-O headers are damaged: %v", err)
		return
	}
	addMachOSections(f, file, start)
	addMachOSymbols(f, file, readMachOCommands(f, file))
}

// firstSlice locates the first program of a universal file.
func firstSlice(f *findings) (start, size uint64) {
	order, width := binary.BigEndian, uint64(4)
	if order.Uint32(f.data) == machoMagicFat64 {
		width = 8
	}
	if count := order.Uint32(f.data[4:]); count > 1 {
		f.warn("the file holds programs for %d architectures, and only the first is described", count)
	}
	return readUint(order, f.data, 16, width), readUint(order, f.data, 16+width, width)
}

func addMachOSections(f *findings, file *macho.File, start uint64) {
	protections := map[string]uint32{}
	for _, load := range file.Loads {
		if segment, ok := load.(*macho.Segment); ok {
			protections[segment.Name] = segment.Prot
			if start+segment.Offset+segment.Filesz > uint64(len(f.data)) {
				f.warn("segment %q runs past the end of the file", segment.Name)
			}
		}
	}
	for _, s := range file.Sections {
		section := Section{Name: s.Name, VirtualSize: s.Size, RawSize: s.Size}
		if kind := s.Flags & machoSectionKind; kind == machoZeroFill || kind == machoLargeZeroFill ||
			kind == machoThreadZeroFill {
			section.RawSize = 0
		}
		// Constants share the executable segment with code, so the section's own attributes decide.
		f.addSection(section, start+uint64(s.Offset), access{
			read: protections[s.Seg]&machoMayRead != 0, write: protections[s.Seg]&machoMayWrite != 0,
			execute: s.Flags&machoInstructions != 0,
		})
	}
}

// readMachOCommands sets the entry point, and returns the libraries in the order by which symbols number them.
func readMachOCommands(f *findings, file *macho.File) (libraries []string) {
	order, wordSize := file.ByteOrder, uint64(4)
	if file.Magic == macho.Magic64 {
		wordSize = 8
	}
	text := cmp.Or(file.Segment("__TEXT"), &macho.Segment{})
	for _, load := range file.Loads {
		raw := load.Raw()
		switch macho.LoadCmd(readUint(order, raw, 0, 4)) {
		case macho.LoadCmdDylib, machoLoadLazyDylib, machoLoadWeakDylib, machoLoadReexport, machoLoadUpwardDylib:
			library := cString(byteRange(raw, readUint(order, raw, 8, 4), maxName))
			libraries = append(libraries, library)
			f.addLibrary(library)
		case machoLoadMain:
			f.entryPoint = text.Addr + readUint(order, raw, 8, 8)
		case macho.LoadCmdUnixThread:
			if offset, known := machoCounterOffsets[file.Cpu]; known {
				f.entryPoint = readUint(order, raw, offset, wordSize)
			}
		}
	}
	return libraries
}

// addMachOSymbols gives functions their names in C, without the linker's underscore.
func addMachOSymbols(f *findings, file *macho.File, libraries []string) {
	if file.Symtab == nil {
		return
	}
	room := true
	for _, s := range file.Symtab.Syms {
		name := strings.TrimPrefix(s.Name, "_")
		switch {
		case name == "" || s.Type&machoSymbolDebug != 0 || s.Type&machoSymbolExternal == 0:
		case s.Type&machoSymbolKind == 0:
			library := anyLibrary
			if ordinal := int(s.Desc >> 8); ordinal >= 1 && ordinal <= len(libraries) {
				library = libraries[ordinal-1]
			}
			f.addImport(library, name)
		case room:
			room = f.addExport(name)
		}
	}
}
