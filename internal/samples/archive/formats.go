package archive

import (
	"io"
	"iter"
)

// Format reads one kind of archive. Each has a file of its own, and a row in [formats].
type Format struct {
	// Name is what analysts call the format, in lower case.
	Name string
	// detect reports whether a file is such an archive, even a damaged one. It is given any bytes, or none.
	detect func(r io.ReaderAt, size int64) bool
	// Members yields the files of an archive in its own order, without folders and links, and charges them to the budget.
	//
	// What is wrong with one member comes from its Open or its reader, and the
	// sequence goes on. An error from the sequence itself is its last item: the
	// list of members is damaged, or members remain when the budget is used up.
	Members func(r io.ReaderAt, size int64, passwords []string, budget *Budget) iter.Seq2[Member, error]
}

// formats lists every kind of archive that is unpacked.
func formats() []Format {
	return []Format{
		// A tar starts with a member's name, which may look like any other format's magic.
		{Name: "tar", detect: isTar, Members: tarMembers},
		{Name: "zip", detect: isPlainZip, Members: zipMembers},
		{Name: "7z", detect: isSevenZip, Members: sevenZipMembers},
		{Name: "rar", detect: isRAR, Members: rarMembers},
		{Name: "gzip", detect: isGzip, Members: decompressor(openGzip).members},
		{Name: "bzip2", detect: isBzip2, Members: decompressor(openBzip2).members},
		{Name: "xz", detect: isXZ, Members: decompressor(openXZ).members},
		{Name: "iso", detect: isISO, Members: isoMembers},
	}
}

// Detect returns the first format that recognises a file, if any does.
func Detect(r io.ReaderAt, size int64) (Format, bool) {
	for _, format := range formats() {
		if format.detect(r, size) {
			return format, true
		}
	}
	return Format{}, false
}
