package static

import (
	"debug/elf"
	"debug/macho"
	"debug/pe"
	"encoding/binary"
)

// layout builds a file from values at fixed offsets. None of the files built here is a working program.
type layout map[int][]any

func (l layout) bytes(order binary.ByteOrder, size int) []byte {
	data := make([]byte, size)
	for offset, values := range l {
		for _, value := range values {
			if s, ok := value.(string); ok {
				value = []byte(s)
			}
			n, err := binary.Encode(data[offset:], order, value)
			if err != nil {
				panic(err)
			}
			offset += n
		}
	}
	return data
}

// assemblePE has a code section, one export, and imports by name, by known ordinal and by unknown ordinal.
func assemblePE(section string, code []byte) []byte {
	const tables, text, ordinal = 0x1000, 0x2000, 1 << 31 // each offset is also the address
	header := pe.OptionalHeader32{
		Magic: peMagic32, AddressOfEntryPoint: text, ImageBase: 0x400000, SectionAlignment: 0x1000, FileAlignment: 0x200,
		SizeOfImage: 0x4000, SizeOfHeaders: 0x200, NumberOfRvaAndSizes: 16,
		DataDirectory: [16]pe.DataDirectory{{VirtualAddress: 0x1400, Size: 40}, {VirtualAddress: tables, Size: 100}},
	}
	name := [8]byte{}
	copy(name[:], section)
	return layout{
		0: {"MZ"}, peHeaderPointer: {uint32(0x40)},
		0x40: {
			peSignature, pe.FileHeader{
				Machine: pe.IMAGE_FILE_MACHINE_I386, NumberOfSections: 2, SizeOfOptionalHeader: 224,
			}, header,
			pe.SectionHeader32{
				Name: [8]byte{'.', 'r'}, VirtualSize: 0x1000, VirtualAddress: tables, SizeOfRawData: 0x1000,
				PointerToRawData: tables,
				Characteristics:  pe.IMAGE_SCN_MEM_READ,
			},
			pe.SectionHeader32{
				Name: name, VirtualSize: 0x1000, VirtualAddress: text, SizeOfRawData: uint32(len(code)), PointerToRawData: text,
				Characteristics: pe.IMAGE_SCN_MEM_EXECUTE,
			},
		},
		tables: {[]peImportDescriptor{
			{LookupTable: 0x1100, Name: 0x1200, AddressTable: 0x1100},
			{Name: 0x1210, AddressTable: 0x1110},
			{LookupTable: 0x1120, Name: 0x1220, AddressTable: 0x1120},
			{LookupTable: 0x1130, Name: 0x1230, AddressTable: 0x1130},
		}},
		0x1100: {[]uint32{0x1300, ordinal | 7}}, 0x1200: {"KERNEL32.dll"}, 0x1302: {"Sleep"},
		0x1110: {[]uint32{ordinal | 4, ordinal | 9999}}, 0x1210: {"WSOCK32.DLL"},
		0x1120: {[]uint32{ordinal | 2}}, 0x1220: {"OLEAUT32.dll"},
		0x1130: {[]uint32{ordinal | 4}}, 0x1230: {"winspool.drv"},
		0x1410: {[]uint32{1, 1, 1, 0x1440, 0x1450, 0x1460}}, 0x1440: {uint32(text)}, 0x1450: {uint32(0x1470)}, 0x1470: {"Greet"},
		text: {code},
	}.bytes(binary.LittleEndian, text+len(code))
}

// withDelayImports adds delay-loaded functions to a file of assemblePE. A base is for the old form, with whole addresses.
func withDelayImports(data []byte, base uint32) []byte {
	const directory = 0x40 + len(peSignature) + peFileHeaderSize + 96 + 8*pe.IMAGE_DIRECTORY_ENTRY_DELAY_IMPORT
	var attributes uint32
	if base == 0 {
		attributes = 1
	}
	added := layout{
		directory: {pe.DataDirectory{VirtualAddress: 0x1500, Size: 2 * peDelayDescriptorSize}},
		0x1500:    {[]uint32{attributes, base + 0x1600, base + 0x1580, base + 0x1590, base + 0x15a0}},
		0x1590:    {[]uint32{0x402000, 0x402000}},
		0x15a0:    {[]uint32{base + 0x1620, base + 0x1640}},
		0x1600:    {"WININET.dll"}, 0x1622: {"InternetOpenA"}, 0x1642: {"InternetOpenUrlA"},
	}.bytes(binary.LittleEndian, len(data))
	for i, b := range data {
		added[i] |= b
	}
	return added
}

// assembleELF is 32-bit and big-endian, with its section table at the end.
func assembleELF(code []byte) []byte {
	const names = "\x00.text\x00.dynsym\x00.dynstr\x00puts\x00greet\x00"
	size := uint32(len(code))
	table := 0x200 + size
	return layout{
		0: {
			elf.Header32{
				Ident: [16]byte{0x7f, 'E', 'L', 'F', 1, 2, 1}, Type: uint16(elf.ET_DYN), Machine: uint16(elf.EM_MIPS),
				Version: 1, Entry: 0x200,
				Phoff: 52, Phentsize: 32, Phnum: 1, Shoff: table, Shentsize: 40, Shnum: 4, Shstrndx: 3,
			},
			elf.Prog32{
				Type: uint32(elf.PT_LOAD), Off: 0x200, Vaddr: 0x200, Filesz: size, Memsz: size,
				Flags: uint32(elf.PF_R | elf.PF_X),
			},
		},
		0x100: {[]elf.Sym32{
			{}, {Name: 23, Info: elf.ST_INFO(elf.STB_GLOBAL, elf.STT_FUNC)},
			{Name: 28, Info: elf.ST_INFO(elf.STB_GLOBAL, elf.STT_FUNC), Shndx: 1},
		}},
		0x180: {names},
		0x200: {code, []elf.Section32{
			{},
			{Name: 1, Type: uint32(elf.SHT_PROGBITS), Flags: uint32(elf.SHF_ALLOC | elf.SHF_EXECINSTR), Off: 0x200, Size: size},
			{Name: 7, Type: uint32(elf.SHT_DYNSYM), Off: 0x100, Size: 48, Link: 3},
			{Name: 15, Type: uint32(elf.SHT_STRTAB), Off: 0x180, Size: uint32(len(names))},
		}},
	}.bytes(binary.BigEndian, int(table)+4*40)
}

// assembleMachO names a weak library first, which still counts when symbols number them.
func assembleMachO() []byte {
	const base, names = 0x100000000, "\x00_main\x00_puts\x00_deflate\x00_local\x00"
	name := func(s string) (padded [16]byte) { copy(padded[:], s); return padded }
	return layout{
		0: {
			macho.FileHeader{
				Magic: macho.Magic64, Cpu: macho.CpuArm64, Type: macho.TypeExec, Ncmd: 5, Cmdsz: 232 + 40 + 40 + 24 + 24,
			}, uint32(0),
			macho.Segment64{
				Cmd: macho.LoadCmdSegment64, Len: 232, Name: name("__TEXT"), Addr: base, Memsz: 0x400,
				Filesz: 0x400, Prot: 5, Nsect: 2,
			},
			macho.Section64{
				Name: name("__text"), Seg: name("__TEXT"), Addr: base + 0x200, Size: 4, Offset: 0x200, Flags: machoInstructions,
			},
			macho.Section64{Name: name("__bss"), Seg: name("__TEXT"), Size: 1 << 20, Flags: machoZeroFill},
			macho.DylibCmd{Cmd: machoLoadWeakDylib, Len: 40, Name: 24}, name("libz.dylib"),
			macho.DylibCmd{Cmd: macho.LoadCmdDylib, Len: 40, Name: 24}, name("libSystem.dylib"),
			[]uint32{machoLoadMain, 24}, []uint64{0x200, 0},
			macho.SymtabCmd{
				Cmd: macho.LoadCmdSymtab, Len: 24, Symoff: 0x300, Nsyms: 4, Stroff: 0x380, Strsize: uint32(len(names)),
			},
		},
		0x200: {[]byte{0xc0, 0x03, 0x5f, 0xd6}},
		0x300: {[]macho.Nlist64{
			{Name: 1, Type: 0x0f, Sect: 1}, {Name: 7, Type: 1, Desc: 2 << 8}, {Name: 13, Type: 1, Desc: 1 << 8},
			{Name: 22, Type: 0x0e, Sect: 1},
		}},
		0x380: {names},
	}.bytes(binary.LittleEndian, 0x400)
}

func assembleUniversal(program []byte) []byte {
	slice := macho.FatArchHeader{Cpu: macho.CpuArm64, Offset: 0x100, Size: uint32(len(program))}
	return layout{0: {macho.MagicFat, uint32(1), slice}, 0x100: {program}}.bytes(binary.BigEndian, 0x100+len(program))
}
