package archive

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"iter"
	"math"
	"strings"
)

// The records of a zip, from PKWARE's APPNOTE.
const (
	localMagic, localLen     = "PK\x03\x04", 30
	entryMagic, entryLen     = "PK\x01\x02", 46
	endMagic, endLen         = "PK\x05\x06", 22
	end64Magic, end64Len     = "PK\x06\x06", 56
	locatorMagic, locatorLen = "PK\x06\x07", 20

	flagEncrypted  = 1 << 0
	flagDescriptor = 1 << 3
	flagStrong     = 1 << 6

	extraZip64   = 0x0001
	extraUnicode = 0x7075
	extraAES     = 0x9901
)

func u16(b []byte) uint16 { return binary.LittleEndian.Uint16(b) }
func u32(b []byte) uint32 { return binary.LittleEndian.Uint32(b) }

// u64 caps a size or an offset far beyond any real one, so that sums of them cannot overflow.
func u64(b []byte) int64 { return int64(min(binary.LittleEndian.Uint64(b), 1<<60)) }

// entry is a record of the central directory.
type entry struct {
	name                 string
	flags, method, time  uint16
	crc                  uint32
	packed, size, offset int64
	link                 bool
	aesVersion           uint16
	aesStrength          byte
}

// isFile is true of a "folder" with content, which would otherwise be a place to hide.
func (e entry) isFile() bool {
	folder := strings.HasSuffix(e.name, "/") || strings.HasSuffix(e.name, `\`)
	return !e.link && (!folder || e.size > 0)
}

// directory yields each entry. It goes by the directory's size, since many writers let the count wrap.
func directory(r io.ReaderAt, size int64) iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		start, length, shift, err := findDirectory(r, size)
		if err != nil {
			yield(entry{}, err)
			return
		}
		records := bufio.NewReaderSize(io.NewSectionReader(r, start, length), entryLen+3*math.MaxUint16)
		for length > 0 {
			record, err := nextRecord(records)
			if err != nil {
				yield(entry{}, err)
				return
			}
			length -= int64(len(record))
			e := parseEntry(record)
			e.offset += shift
			if !yield(e, nil) {
				return
			}
		}
	}
}

// findDirectory also returns how far offsets are shifted by whatever was put before the archive.
func findDirectory(r io.ReaderAt, size int64) (start, length, shift int64, err error) {
	tailAt := max(0, size-endLen-math.MaxUint16)
	if size < endLen {
		return 0, 0, 0, ErrDamaged
	}
	tail, err := readAt(r, tailAt, int(size-tailAt))
	if err != nil {
		return 0, 0, 0, err
	}
	// A comment may hold the magic too, so each candidate must point at a directory.
	for at := len(tail) - endLen + len(endMagic); ; {
		if at = bytes.LastIndex(tail[:at], []byte(endMagic)); at < 0 {
			return 0, 0, 0, ErrDamaged
		}
		end, length, offset := tailAt+int64(at), int64(u32(tail[at+12:])), int64(u32(tail[at+16:]))
		if end >= end64Len+locatorLen {
			wide, err := readAt(r, end-end64Len-locatorLen, end64Len+locatorLen)
			if err != nil {
				return 0, 0, 0, err
			}
			if string(wide[:4]) == end64Magic && string(wide[end64Len:][:4]) == locatorMagic {
				end, length, offset = end-end64Len-locatorLen, u64(wide[40:]), u64(wide[48:])
			}
		}
		start := end - length
		if start < offset {
			continue
		}
		magic, err := readAt(r, start, len(entryMagic))
		if err != nil || end == 0 || string(magic) == entryMagic {
			return start, length, start - offset, err
		}
	}
}

// nextRecord returns bytes that are valid until the next call.
func nextRecord(records *bufio.Reader) ([]byte, error) {
	head, err := records.Peek(entryLen)
	if err != nil || string(head[:4]) != entryMagic {
		return nil, asDamaged(err)
	}
	record, err := records.Peek(entryLen + int(u16(head[28:])) + int(u16(head[30:])) + int(u16(head[32:])))
	if err != nil {
		return nil, asDamaged(err)
	}
	_, err = records.Discard(len(record))
	return record, err
}

func parseEntry(record []byte) entry {
	const unix, macOS, typeMask, symlink = 3, 19, 0o170000, 0o120000
	e := entry{
		flags: u16(record[8:]), method: u16(record[10:]), time: u16(record[12:]), crc: u32(record[16:]),
		packed: int64(u32(record[20:])), size: int64(u32(record[24:])), offset: int64(u32(record[42:])),
	}
	name := record[entryLen:][:u16(record[28:])]
	extra := record[entryLen+len(name):][:u16(record[30:])]
	for len(extra) >= 4 && int(u16(extra[2:])) <= len(extra)-4 {
		id, field := u16(extra), extra[4:][:u16(extra[2:])]
		extra = extra[4+len(field):]
		switch {
		case id == extraZip64:
			for _, value := range []*int64{&e.size, &e.packed, &e.offset} {
				if *value == math.MaxUint32 && len(field) >= 8 {
					*value, field = u64(field), field[8:]
				}
			}
		case id == extraUnicode && len(field) > 5 && u32(field[1:]) == crc32.ChecksumIEEE(name):
			name = field[5:]
		case id == extraAES && len(field) >= 7 && e.method == methodAES:
			e.aesVersion, e.aesStrength, e.method = u16(field), field[4], u16(field[5:])
		}
	}
	system := record[5]
	e.link = (system == unix || system == macOS) && u16(record[40:])&typeMask == symlink && e.size <= longestPath
	e.name = decodeName(string(name))
	return e
}
