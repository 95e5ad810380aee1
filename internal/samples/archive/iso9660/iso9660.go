// Package iso9660 lists the files of a CD image (ECMA-119), with their Joliet or Rock Ridge names.
//
// An image has a tree of folders for each kind of name, and the trees need not agree: Windows shows the Joliet one,
// and Linux the other. So every tree is read, and a file that is in several is listed once.
// Work is bounded by the image's size, whatever its folders point at.
package iso9660

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/custody/custody/internal/platform/truncate"
)

const (
	sector          = 2048
	firstDescriptor = 16 * sector
	maxDescriptors  = 32
	maxPath         = 1 << 10

	typePrimary, typeSupplementary, typeTerminator = 1, 2, 255

	// recordLen is the fixed part of a directory record, which its name follows.
	recordLen                 = 33
	flagFolder, flagContinued = 1 << 1, 1 << 7
)

var errDamaged = errors.New("iso9660: damaged")

// Is reports whether a file starts as an image does.
func Is(r io.ReaderAt) bool {
	d := make(descriptor, len("\x01CD001\x01"))
	n, _ := r.ReadAt(d, firstDescriptor)
	return n == len(d) && d.standard() == "CD001" && d[6] == 1
}

// HasUDF reports whether an image has a UDF file system too.
func HasUDF(r io.ReaderAt) bool {
	for d := range descriptors(r) {
		if d.standard() == "NSR02" || d.standard() == "NSR03" {
			return true
		}
	}
	return false
}

// descriptor is a sector that announces a file system.
type descriptor []byte

func (d descriptor) standard() string { return string(d[1:6]) }

func (d descriptor) isJoliet() bool { return d[0] == typeSupplementary && string(d[88:90]) == "%/" }

// descriptors yields the sectors in which descriptors may be.
func descriptors(r io.ReaderAt) iter.Seq[descriptor] {
	return func(yield func(descriptor) bool) {
		for i := range int64(maxDescriptors) {
			d := make(descriptor, sector)
			if n, _ := r.ReadAt(d, firstDescriptor+i*sector); n < sector || !yield(d) {
				return
			}
		}
	}
}

// File is a file of an image.
type File struct {
	// Path is in UTF-8 if it comes from Joliet, and otherwise as the image has it. A long one keeps its end.
	Path  string
	image *io.SectionReader
	parts []extent
}

type extent struct{ offset, size int64 }

// Open fails if the image ends before the file does.
func (f File) Open() (io.Reader, error) {
	var parts []io.Reader
	for _, part := range f.parts {
		if part.offset+part.size > f.image.Size() {
			return nil, errDamaged
		}
		parts = append(parts, io.NewSectionReader(f.image, part.offset, part.size))
	}
	return io.MultiReader(parts...), nil
}

// Files yields each file that has content. After an error it goes on with the next folder.
func Files(r io.ReaderAt, size int64) iter.Seq2[File, error] {
	return func(yield func(File, error) bool) {
		w := walk{image: io.NewSectionReader(r, 0, size), unread: size, folders: map[extent]bool{}, files: map[extent]bool{}}
		for d := range descriptors(r) {
			if d.standard() != "CD001" || d[0] == typeTerminator {
				break
			}
			if d[0] != typePrimary && d[0] != typeSupplementary {
				continue
			}
			root := folder{extent: extentOf(d[156:]), joliet: d.isJoliet()}
			if root.joliet {
				w.pending = append(w.pending, root)
			} else {
				w.pending = slices.Insert(w.pending, 0, root)
			}
		}
		if len(w.pending) == 0 {
			yield(File{}, errDamaged)
		}
		for len(w.pending) > 0 {
			next := w.pending[len(w.pending)-1]
			w.pending = w.pending[:len(w.pending)-1]
			files, err := w.read(next)
			for _, f := range files {
				if !yield(f, nil) {
					return
				}
			}
			if err != nil && !yield(File{}, err) {
				return
			}
		}
	}
}

type folder struct {
	extent
	path   string
	joliet bool
}

type walk struct {
	image *io.SectionReader
	// pending is a stack, with Joliet's tree on top so that its names are the ones kept.
	pending []folder
	// folders and files are those that have been met.
	folders, files map[extent]bool
	// unread bounds folders that overlap: those that do not cannot hold more than the image does.
	unread int64
}

// read returns a folder's files, and adds its folders to those pending.
func (w *walk) read(dir folder) (files []File, err error) {
	if dir.size < recordLen || dir.size > w.unread || dir.offset+dir.size > w.image.Size() {
		return nil, errDamaged
	}
	w.unread -= dir.size
	w.folders[dir.extent] = true
	records := make([]byte, dir.size)
	if _, err := w.image.ReadAt(records, dir.offset); err != nil {
		return nil, err
	}
	if records[0] == 0 { // every folder lists at least itself
		return nil, errDamaged
	}
	var parts []extent
	for at := 0; at < len(records); {
		length := int(records[at])
		if length == 0 { // the rest of the sector is padding
			at += sector - at%sector
			continue
		}
		if length <= recordLen || at+length > len(records) || recordLen+int(records[at+32]) > length {
			return files, errDamaged
		}
		record := records[at : at+length]
		at += length
		content, flags, name := extentOf(record), record[25], nameOf(record, dir.joliet)
		switch {
		case flags&flagFolder != 0:
			if name != "" && !w.folders[content] {
				w.folders[content] = true
				path := truncate.LastBytes(dir.path+name+"/", maxPath)
				w.pending = append(w.pending, folder{extent: content, path: path, joliet: dir.joliet})
			}
		case flags&flagContinued != 0:
			parts = append(parts, content)
		case content.size > 0 && !w.files[content] || len(parts) > 0:
			w.files[content] = true
			files = append(files, File{Path: dir.path + name, image: w.image, parts: append(parts, content)})
			parts = nil
		}
	}
	if len(parts) > 0 {
		return files, errDamaged
	}
	return files, nil
}

// extentOf skips the sectors of extended attributes, which come before the content.
func extentOf(record []byte) extent {
	first := int64(binary.LittleEndian.Uint32(record[2:])) + int64(record[1])
	return extent{offset: first * sector, size: int64(binary.LittleEndian.Uint32(record[10:]))}
}

// nameOf is empty for a folder's records of itself and its parent.
func nameOf(record []byte, joliet bool) string {
	name := record[recordLen:][:record[32]]
	if len(name) == 1 && name[0] <= 1 {
		return ""
	}
	systemUse := record[min(len(record), recordLen+(len(name)|1)):]
	if joliet {
		name, _ = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder().Bytes(name) // it replaces what is invalid
	} else if long := rockRidgeName(systemUse); long != "" {
		return long
	}
	name = bytes.TrimSuffix(name, []byte(";1"))
	if short := strings.TrimSuffix(string(name), "."); short != "" {
		return short
	}
	return "."
}

// rockRidgeName joins the NM entries in the record itself.
func rockRidgeName(entries []byte) (name string) {
	const headerLen, nameAt = 4, 5
	for len(entries) >= headerLen && entries[2] >= headerLen && int(entries[2]) <= len(entries) {
		entry := entries[:entries[2]]
		if string(entry[:2]) == "NM" && len(entry) > nameAt {
			name += string(entry[nameAt:])
		}
		entries = entries[len(entry):]
	}
	return name
}
