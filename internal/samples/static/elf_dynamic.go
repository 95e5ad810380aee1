package static

import (
	"debug/elf"
	"slices"
)

// elfTables are the dynamic tags that hold the address of a table.
var elfTables = []elf.DynTag{
	elf.DT_STRTAB, elf.DT_HASH, elf.DT_GNU_HASH, elf.DT_VERSYM, elf.DT_VERNEED, elf.DT_VERDEF, elf.DT_REL,
	elf.DT_RELA, elf.DT_JMPREL,
}

// elfImage finds the dynamic symbols as the loader does. debug/elf needs the section table for them, so
// removing that table would otherwise hide a program's imports.
type elfImage struct {
	*findings
	file     *elf.File
	wordSize uint64
}

func addELFDynamicSegment(f *findings, file *elf.File) {
	i := slices.IndexFunc(file.Progs, func(s *elf.Prog) bool { return s.Type == elf.PT_DYNAMIC })
	if i < 0 {
		return
	}
	m := elfImage{f, file, 4}
	if file.Class == elf.ELFCLASS64 {
		m.wordSize = 8
	}
	addresses, needed := m.readTags(byteRange(f.data, file.Progs[i].Off, file.Progs[i].Filesz))
	names, table := m.at(addresses[elf.DT_STRTAB]), m.at(addresses[elf.DT_SYMTAB])
	if len(names) == 0 || len(table) == 0 {
		f.warn("the dynamic symbols are outside the file")
		return
	}
	for _, offset := range needed {
		f.addLibrary(cString(byteRange(names, offset, maxName)))
	}
	// No tag states the table's length. Linkers put the next table right after it.
	for _, tag := range elfTables {
		if addresses[tag] > addresses[elf.DT_SYMTAB] {
			table = byteRange(table, 0, addresses[tag]-addresses[elf.DT_SYMTAB])
		}
	}
	addELFSymbols(f, m.readSymbols(table, names))
}

// readTags returns the tables' addresses, and where the needed libraries' names are in the string table.
func (m elfImage) readTags(segment []byte) (addresses map[elf.DynTag]uint64, needed []uint64) {
	addresses = map[elf.DynTag]uint64{}
	for at := uint64(0); len(needed) <= maxImports; at += 2 * m.wordSize {
		tag := elf.DynTag(readUint(m.file.ByteOrder, segment, at, m.wordSize))
		value := readUint(m.file.ByteOrder, segment, at+m.wordSize, m.wordSize)
		switch {
		case tag == elf.DT_NULL:
			return addresses, needed
		case tag == elf.DT_NEEDED:
			needed = append(needed, value)
		case tag == elf.DT_SYMTAB || slices.Contains(elfTables, tag):
			addresses[tag] = value
		}
	}
	return addresses, needed
}

func (m elfImage) readSymbols(table, names []byte) (symbols []elf.Symbol) {
	size, info := elf.Sym32Size, 12
	if m.file.Class == elf.ELFCLASS64 {
		size, info = elf.Sym64Size, 4
	}
	for ; len(table) >= size && len(symbols) < 2*(maxImports+maxExports); table = table[size:] {
		symbols = append(symbols, elf.Symbol{
			Name:    cString(byteRange(names, uint64(m.file.ByteOrder.Uint32(table)), maxName)),
			Info:    table[info],
			Section: elf.SectionIndex(m.file.ByteOrder.Uint16(table[info+2:])),
		})
	}
	return symbols
}

// at returns the bytes from an address to the end of its segment, or none.
func (m elfImage) at(address uint64) []byte {
	for _, s := range m.file.Progs {
		if into := address - s.Vaddr; s.Type == elf.PT_LOAD && address != 0 && address >= s.Vaddr && into < s.Filesz {
			return byteRange(m.data, s.Off+into, s.Filesz-into)
		}
	}
	return nil
}
