package documents

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"unicode/utf16"
)

const (
	sectorSize     = 512
	miniSectorSize = 64
	miniCutoff     = 4096
	fatSector      = 0xFFFFFFFD
	endOfChain     = 0xFFFFFFFE
	noEntry        = 0xFFFFFFFF
)

// directoryEntry is laid out as a compound file stores it.
type directoryEntry struct {
	Name               [32]uint16
	NameSize           uint16
	Type, Colour       byte
	Left, Right, Child uint32
	_                  [36]byte
	Start              uint32
	Size               uint64
}

// Compound makes a compound file of up to 6 MB. A stream's path names its storages, with slashes between.
// It writes version 3, as Office does, and shares no code with the product's writer of version 4, whose tests read it.
func Compound(streams map[string][]byte) []byte {
	const storage, stream, root = 1, 2, 5
	sectors, mini := chains{size: sectorSize}, chains{size: miniSectorSize}
	entries := []directoryEntry{newDirectoryEntry("Root Entry", root)}
	for i, paths := 0, []string{""}; i < len(paths); i++ {
		for n, name := range namesBelow(streams, paths[i]) {
			if id := uint32(len(entries)); n == 0 {
				entries[i].Child = id
			} else {
				entries[id-1].Right = id
			}
			entry := newDirectoryEntry(name, storage)
			if data, found := streams[paths[i]+name]; found {
				entry.Type, entry.Size = stream, uint64(len(data))
				if len(data) < miniCutoff {
					entry.Start = mini.add(data)
				} else {
					entry.Start = sectors.add(data)
				}
			}
			entries, paths = append(entries, entry), append(paths, paths[i]+name+"/")
		}
	}
	entries[0].Start, entries[0].Size = sectors.add(mini.data), uint64(len(mini.data))
	miniTable := sectorTable(mini.next)
	miniTableStart, directoryStart := sectors.add(miniTable), sectors.add(packed(entries))

	tableSize := len(sectors.next)/(sectorSize/4-1) + 1
	tablePlaces := slices.Repeat([]uint32{noEntry}, 109)
	for i := range tableSize {
		tablePlaces[i] = uint32(len(sectors.next))
		sectors.next = append(sectors.next, fatSector)
	}
	return packed("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", [16]byte{}, []uint16{0x3E, 3, 0xFFFE, 9, 6, 0, 0, 0},
		[]uint32{0, uint32(tableSize), directoryStart, 0, miniCutoff},
		[]uint32{miniTableStart, uint32(len(miniTable) / sectorSize), endOfChain, 0},
		tablePlaces, sectors.data, sectorTable(sectors.next))
}

func newDirectoryEntry(name string, kind byte) directoryEntry {
	entry := directoryEntry{Type: kind, Colour: 1, Left: noEntry, Right: noEntry, Child: noEntry}
	entry.NameSize = 2 * uint16(copy(entry.Name[:31], utf16.Encode([]rune(name)))+1)
	return entry
}

// namesBelow lists a storage's entries in the order of the format: the shorter name first.
func namesBelow(streams map[string][]byte, prefix string) []string {
	names := map[string]bool{}
	for path := range streams {
		if rest, below := strings.CutPrefix(path, prefix); below {
			name, _, _ := strings.Cut(rest, "/")
			names[name] = true
		}
	}
	return slices.SortedFunc(maps.Keys(names), func(a, b string) int {
		return cmp.Or(len(a)-len(b), strings.Compare(strings.ToUpper(a), strings.ToUpper(b)))
	})
}

// chains are sectors of one size, with the number of the sector that follows each.
type chains struct {
	size int
	data []byte
	next []uint32
}

// add stores data, and returns its first sector.
func (c *chains) add(data []byte) uint32 {
	if len(data) == 0 {
		return endOfChain
	}
	start := uint32(len(c.next))
	for sector := range slices.Chunk(data, c.size) {
		c.data = append(append(c.data, sector...), make([]byte, c.size-len(sector))...)
		c.next = append(c.next, uint32(len(c.next))+1)
	}
	c.next[len(c.next)-1] = endOfChain
	return start
}

func sectorTable(next []uint32) []byte {
	return packed(next, slices.Repeat([]uint32{noEntry}, -len(next)&(sectorSize/4-1)))
}

// packed joins strings and values of a fixed size, little-endian.
func packed(values ...any) (data []byte) {
	for _, value := range values {
		if text, isText := value.(string); isText {
			value = []byte(text)
		}
		var err error
		if data, err = binary.Append(data, binary.LittleEndian, value); err != nil {
			panic(err)
		}
	}
	return data
}
