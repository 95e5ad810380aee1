package compound

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/richardlehane/mscfb"
)

// The layout of a compound file of version 4 (MS-CFB).
const (
	signature      = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
	sectorSize     = 4096
	miniSectorSize = 64
	headerFATSlots = 109

	fatSector  = 0xfffffffd
	endOfChain = 0xfffffffe
	none       = 0xffffffff

	storageEntry, streamEntry, rootEntry = 1, 2, 5
)

type directoryEntry struct {
	Name               [32]uint16
	NameBytes          uint16
	Kind, Black        uint8
	Left, Right, Child uint32
	_                  [36]byte
	Start              uint32
	Size               uint64
}

// sectors are the data of a compound file, with the table that chains them.
type sectors struct {
	size int
	data []byte
	next []uint32
}

// add stores content in a chain of its own, and returns the first sector.
func (s *sectors) add(content []byte) uint32 {
	if len(content) == 0 {
		return endOfChain
	}
	first := len(s.next)
	for range (len(content) - 1) / s.size {
		s.next = append(s.next, uint32(len(s.next)+1))
	}
	s.next = append(s.next, endOfChain)
	s.data = append(s.data, content...)
	s.data = append(s.data, make([]byte, len(s.next)*s.size-len(s.data))...)
	return uint32(first)
}

type writer struct {
	large, small sectors
	directory    []directoryEntry
	damage       error
}

// NewStream returns a stream for [Write].
func NewStream(name string, data []byte) *Entry {
	return &Entry{Name: name, file: &mscfb.File{}, data: data}
}

// Write returns a compound file that holds these entries, and all below them. The same entries always give the same bytes.
// With an error, a stream lacks what follows its damage.
func Write(entries []*Entry) ([]byte, error) {
	w := writer{large: sectors{size: sectorSize}, small: sectors{size: miniSectorSize}}
	w.directory = []directoryEntry{newEntry("Root Entry", rootEntry)}
	top := w.addStorage(entries)
	root := &w.directory[0]
	root.Child, root.Start, root.Size = top, w.large.add(w.small.data), uint64(len(w.small.data))

	miniFAT := table(w.small.next, sectorSize/4)
	miniFATStart := w.large.add(miniFAT)
	for len(w.directory)%(sectorSize/128) != 0 {
		w.directory = append(w.directory, directoryEntry{Left: none, Right: none, Child: none})
	}
	directory := encode(w.directory)
	directoryStart := w.large.add(directory)

	var fatSectors []uint32
	for len(fatSectors)*sectorSize/4 < len(w.large.next) {
		fatSectors = append(fatSectors, uint32(len(w.large.next)))
		w.large.next = append(w.large.next, fatSector)
	}
	if len(fatSectors) > headerFATSlots {
		return nil, errors.New("it is too large to be taken out")
	}

	const minorVersion, majorVersion, littleEndian, sectorShift, miniSectorShift = 0x3e, 4, 0xfffe, 12, 6
	header := slices.Concat([]byte(signature), make([]byte, 16),
		encode([]uint16{minorVersion, majorVersion, littleEndian, sectorShift, miniSectorShift, 0, 0, 0}),
		encode([]uint32{
			uint32(len(directory) / sectorSize), uint32(len(fatSectors)), directoryStart, 0,
			sectorSize, miniFATStart, uint32(len(miniFAT) / sectorSize), endOfChain, 0,
		}),
		table(fatSectors, headerFATSlots))
	return slices.Concat(header, make([]byte, sectorSize-len(header)), w.large.data, table(w.large.next, sectorSize/4)), w.damage
}

func (w *writer) addStorage(entries []*Entry) uint32 {
	return w.addTree(slices.SortedStableFunc(slices.Values(entries), func(a, b *Entry) int {
		first, second := strings.ToUpper(a.storedName()), strings.ToUpper(b.storedName())
		return cmp.Or(len(first)-len(second), strings.Compare(first, second))
	}))
}

func (e *Entry) storedName() string {
	if initial := rune(e.file.Initial); initial > 0 && initial < ' ' {
		return string(initial) + e.Name
	}
	return e.Name
}

// addTree adds a search tree of sorted entries, and returns the one at its top.
func (w *writer) addTree(entries []*Entry) uint32 {
	if len(entries) == 0 {
		return none
	}
	middle := len(entries) / 2
	entry := newEntry(entries[middle].storedName(), streamEntry)
	content, err := entries[middle].Read()
	w.damage = cmp.Or(w.damage, err)
	switch children := entries[middle].Children; {
	case len(children) > 0:
		entry.Kind, entry.Child = storageEntry, w.addStorage(children)
	case len(content) < sectorSize:
		entry.Start, entry.Size = w.small.add(content), uint64(len(content))
	default:
		entry.Start, entry.Size = w.large.add(content), uint64(len(content))
	}
	entry.Left, entry.Right = w.addTree(entries[:middle]), w.addTree(entries[middle+1:])
	w.directory = append(w.directory, entry)
	return uint32(len(w.directory) - 1)
}

func newEntry(name string, kind uint8) directoryEntry {
	entry := directoryEntry{Kind: kind, Black: 1, Left: none, Right: none, Child: none}
	entry.NameBytes = uint16(2*copy(entry.Name[:31], utf16.Encode([]rune(name))) + 2)
	return entry
}

// table encodes sector numbers, and pads them to a multiple of slots.
func table(numbers []uint32, slots int) []byte {
	for len(numbers)%slots != 0 {
		numbers = append(numbers, none)
	}
	return encode(numbers)
}

func encode[T uint16 | uint32 | directoryEntry](values []T) []byte {
	encoded, _ := binary.Append(nil, binary.LittleEndian, values) // these types have a fixed size
	return encoded
}
