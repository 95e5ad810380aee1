package static

import (
	"bytes"
	"cmp"
	"debug/pe"
	"time"
)

// peImage reads a PE file by the addresses that it would have in memory. debug/pe is not used for this, as it
// drops imports by ordinal and refuses a whole file for damage to parts that the loader ignores.
type peImage struct {
	*findings
	wordSize    int
	imageBase   uint64
	directories [16]pe.DataDirectory
	regions     []peRegion
}

// peRegion is the part of the file that is loaded at an address.
type peRegion struct {
	address uint32
	content []byte
}

var peArchitectures = map[uint16]string{
	pe.IMAGE_FILE_MACHINE_I386: "x86", pe.IMAGE_FILE_MACHINE_AMD64: "x86_64",
	pe.IMAGE_FILE_MACHINE_ARM: "arm", pe.IMAGE_FILE_MACHINE_ARMNT: "arm", pe.IMAGE_FILE_MACHINE_THUMB: "arm",
	pe.IMAGE_FILE_MACHINE_ARM64: "arm64", pe.IMAGE_FILE_MACHINE_IA64: "ia64", pe.IMAGE_FILE_MACHINE_RISCV64: "riscv64",
}

var peSubsystems = map[uint16]string{
	pe.IMAGE_SUBSYSTEM_NATIVE: "native", pe.IMAGE_SUBSYSTEM_WINDOWS_GUI: "windows_gui",
	pe.IMAGE_SUBSYSTEM_WINDOWS_CUI: "windows_console", pe.IMAGE_SUBSYSTEM_OS2_CUI: "os2_console",
	pe.IMAGE_SUBSYSTEM_POSIX_CUI: "posix_console", pe.IMAGE_SUBSYSTEM_NATIVE_WINDOWS: "native_windows",
	pe.IMAGE_SUBSYSTEM_WINDOWS_CE_GUI: "windows_ce_gui", pe.IMAGE_SUBSYSTEM_EFI_APPLICATION: "efi_application",
	pe.IMAGE_SUBSYSTEM_EFI_BOOT_SERVICE_DRIVER: "efi_boot_service_driver",
	pe.IMAGE_SUBSYSTEM_EFI_RUNTIME_DRIVER:      "efi_runtime_driver", pe.IMAGE_SUBSYSTEM_EFI_ROM: "efi_rom",
	pe.IMAGE_SUBSYSTEM_XBOX: "xbox", pe.IMAGE_SUBSYSTEM_WINDOWS_BOOT_APPLICATION: "windows_boot_application",
}

const (
	peHeaderPointer  = 0x3c
	peSignature      = "PE\x00\x00"
	peMagic32        = 0x10b
	peMagic64        = 0x20b
	peFileHeaderSize = 20
	peSectionSize    = 40
	peSectorSize     = 512
)

func isPE(data []byte) bool { return bytes.HasPrefix(data, []byte("MZ")) }

func readPE(f *findings) {
	var start uint32
	if !decode(f.data, peHeaderPointer, &start) || !bytes.Equal(byteRange(f.data, uint64(start), 4), []byte(peSignature)) {
		f.warn("the file starts with MZ but has no PE header")
		return
	}
	var header pe.FileHeader
	var magic uint16
	optional := uint64(start) + uint64(len(peSignature)) + peFileHeaderSize
	if !decode(f.data, optional-peFileHeaderSize, &header) || !decode(f.data, optional, &magic) {
		f.warn("the PE header is cut short")
		return
	}
	f.architecture = cmp.Or(peArchitectures[header.Machine], unknownArchitecture)
	if header.TimeDateStamp != 0 {
		f.compileTime = time.Unix(int64(header.TimeDateStamp), 0).UTC().Format(time.RFC3339)
	}

	image := peImage{findings: f}
	alignment, ok := image.readOptionalHeader(optional, magic)
	if !ok {
		return
	}
	image.readSections(optional+uint64(header.SizeOfOptionalHeader), header.NumberOfSections, alignment)
	image.readImports()
	image.readDelayImports()
	image.readExports()
	// The certificates' address is an offset in the file. They come last, so they show any truncation.
	if d := image.directories[pe.IMAGE_DIRECTORY_ENTRY_SECURITY]; uint64(d.VirtualAddress)+uint64(d.Size) > uint64(len(f.data)) {
		f.warn("the signature runs past the end of the file")
	}
}

// readOptionalHeader returns the alignment of sections in the file.
func (m *peImage) readOptionalHeader(offset uint64, magic uint16) (alignment uint32, ok bool) {
	var directories uint32
	var subsystem uint16
	switch magic {
	case peMagic32:
		var h pe.OptionalHeader32
		ok = decode(m.data, offset, &h)
		m.format, m.wordSize, m.entryPoint, m.directories = FormatPE32, 4, uint64(h.AddressOfEntryPoint), h.DataDirectory
		alignment, directories, subsystem, m.imageBase = h.FileAlignment, h.NumberOfRvaAndSizes, h.Subsystem, uint64(h.ImageBase)
	case peMagic64:
		var h pe.OptionalHeader64
		ok = decode(m.data, offset, &h)
		m.format, m.wordSize, m.entryPoint, m.directories = FormatPE64, 8, uint64(h.AddressOfEntryPoint), h.DataDirectory
		alignment, directories, subsystem, m.imageBase = h.FileAlignment, h.NumberOfRvaAndSizes, h.Subsystem, h.ImageBase
	default:
		m.warn("the PE optional header has the unknown magic number %#x", magic)
		return 0, false
	}
	if !ok {
		m.warn("the PE optional header is cut short")
	}
	m.subsystem = cmp.Or(peSubsystems[subsystem], "unknown")
	clear(m.directories[min(directories, uint32(len(m.directories))):])
	return alignment, ok
}

func (m *peImage) readSections(table uint64, count uint16, alignment uint32) {
	for i := range min(uint64(count), maxSections+1) {
		var s pe.SectionHeader32
		if !decode(m.data, table+i*peSectionSize, &s) {
			m.warn("the section table is cut short")
			break
		}
		offset := uint64(s.PointerToRawData)
		if alignment >= peSectorSize {
			offset &^= peSectorSize - 1 // as the loader does, and packers rely on
		}
		m.regions = append(m.regions, peRegion{s.VirtualAddress, byteRange(m.data, offset, uint64(s.SizeOfRawData))})
		m.addSection(Section{
			Name: cString(s.Name[:]), VirtualSize: uint64(s.VirtualSize), RawSize: uint64(s.SizeOfRawData),
		}, offset, access{
			read:    s.Characteristics&pe.IMAGE_SCN_MEM_READ != 0,
			write:   s.Characteristics&pe.IMAGE_SCN_MEM_WRITE != 0,
			execute: s.Characteristics&pe.IMAGE_SCN_MEM_EXECUTE != 0,
		})
	}
	// The headers are loaded below the first section, and may hold tables too.
	headers := m.data
	for _, r := range m.regions {
		headers = byteRange(headers, 0, uint64(r.address))
	}
	m.regions = append(m.regions, peRegion{0, headers})
}

// at returns the bytes from an address to the end of its section, or none.
func (m *peImage) at(address uint32) []byte {
	for _, r := range m.regions {
		if address >= r.address && uint64(address-r.address) < uint64(len(r.content)) {
			return r.content[address-r.address:]
		}
	}
	return nil
}

// readExports lists the names. A function exported only by ordinal has none.
func (m *peImage) readExports() {
	address := m.directories[pe.IMAGE_DIRECTORY_ENTRY_EXPORT].VirtualAddress
	if address == 0 {
		return
	}
	var directory struct {
		_         [24]byte
		NameCount uint32
		_         uint32
		Names     uint32
	}
	if !decode(m.at(address), 0, &directory) {
		m.warn("the export directory is outside the file")
		return
	}
	names := m.at(directory.Names)
	for i := range uint64(directory.NameCount) {
		var name uint32
		if !decode(names, 4*i, &name) || m.at(name) == nil {
			m.warn("the export table is damaged")
			return
		}
		if !m.addExport(cString(m.at(name))) {
			return
		}
	}
}
