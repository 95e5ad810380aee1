package static

import (
	"cmp"
	"crypto/md5"
	"debug/pe"
	_ "embed"
	"encoding/binary"
	"encoding/hex"
	"path"
	"strconv"
	"strings"
	"sync"
)

type peImportDescriptor struct {
	LookupTable, _, _, Name, AddressTable uint32
}

const peImportDescriptorSize = 20

// readImports also sets the imphash: the MD5 of every "library.function", in order and in lower case.
func (m *peImage) readImports() {
	address := m.directories[pe.IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress
	if address == 0 {
		return
	}
	var hashed []string
	table := m.at(address)
	for i := uint64(0); i < maxImports && !m.importsFull(); i++ {
		var d peImportDescriptor
		if !decode(table, i*peImportDescriptorSize, &d) {
			m.warn("the import directory runs outside the file")
			break
		}
		if d.Name == 0 {
			break
		}
		library := cString(m.at(d.Name))
		if library == "" {
			m.warn("an imported library's name is outside the file")
			break
		}
		m.addLibrary(library)
		// Packers and some linkers leave out the lookup table. Until it is loaded, the address table is a copy.
		names := m.at(cmp.Or(d.LookupTable, d.AddressTable))
		if names == nil {
			names = m.at(d.AddressTable)
		}
		for _, function := range m.importedFunctions(library, names, 0) {
			m.addImport(library, function)
			hashed = append(hashed, imphashLibrary(library)+"."+strings.ToLower(function))
		}
	}
	if len(hashed) > 0 && !m.importsFull() {
		sum := md5.Sum([]byte(strings.Join(hashed, ",")))
		m.imphash = hex.EncodeToString(sum[:])
	}
}

type peDelayDescriptor struct {
	Attributes, Name, _, _, NameTable, _, _, _ uint32
}

const peDelayDescriptorSize = 32

func (m *peImage) readDelayImports() {
	address := m.directories[pe.IMAGE_DIRECTORY_ENTRY_DELAY_IMPORT].VirtualAddress
	if address == 0 {
		return
	}
	table := m.at(address)
	for i := uint64(0); i < maxImports && !m.importsFull(); i++ {
		var d peDelayDescriptor
		if !decode(table, i*peDelayDescriptorSize, &d) {
			m.warn("the directory of delay-loaded imports runs outside the file")
			return
		}
		if d.Name == 0 {
			return
		}
		// Visual C++ 6 and Delphi wrote whole addresses, where later linkers set a flag and write relative ones.
		var base uint32
		if d.Attributes&1 == 0 && uint64(d.Name) >= m.imageBase {
			base = uint32(m.imageBase)
		}
		library := cString(m.at(d.Name - base))
		if library == "" {
			m.warn("a delay-loaded library's name is outside the file")
			return
		}
		m.addLibrary(library)
		for _, function := range m.importedFunctions(library, m.at(d.NameTable-base), base) {
			m.addDelayImport(library, function)
		}
	}
}

// importedFunctions reads a table of ordinals and of the addresses of names, which count from base.
func (m *peImage) importedFunctions(library string, table []byte, base uint32) []string {
	const hintSize = 2
	var functions []string
	for ; len(table) >= m.wordSize && len(functions) <= maxImports; table = table[m.wordSize:] {
		var word [8]byte
		copy(word[:], table[:m.wordSize])
		entry := binary.LittleEndian.Uint64(word[:])
		if entry == 0 {
			return functions
		}
		var name string
		if byOrdinal := entry>>(8*m.wordSize-1) == 1; byOrdinal {
			name = ordinalName(library, uint16(entry))
		} else if name = cString(m.at(uint32(entry) - base + hintSize)); name == "" {
			break
		}
		functions = append(functions, name)
	}
	m.warn("the imports from %q are damaged", library)
	return functions
}

func imphashLibrary(library string) string {
	library = strings.ToLower(library)
	if ext := path.Ext(library); ext == ".dll" || ext == ".ocx" || ext == ".sys" {
		return strings.TrimSuffix(library, ext)
	}
	return library
}

//go:embed pe_ordinals.txt
var ordinalTable string

// knownOrdinals maps "library ordinal" to a function's name.
var knownOrdinals = sync.OnceValue(func() map[string]string {
	names := map[string]string{}
	for line := range strings.Lines(ordinalTable) {
		if key, name, found := strings.Cut(line, "="); found && line[0] != '#' {
			names[key] = strings.TrimSpace(name)
		}
	}
	return names
})

func ordinalName(library string, ordinal uint16) string {
	if library = strings.ToLower(library); library == "wsock32.dll" {
		library = "ws2_32.dll"
	}
	number := strconv.Itoa(int(ordinal))
	return cmp.Or(knownOrdinals()[library+" "+number], "ord"+number)
}
