package static

import (
	"bytes"
	"encoding/binary"
)

// Offsets and sizes come from the file, so the readers read through these functions, which accept any.

// byteRange returns as much of the size bytes at offset as exist.
func byteRange(data []byte, offset, size uint64) []byte {
	data = data[min(offset, uint64(len(data))):]
	size = min(size, uint64(len(data)))
	return data[:size:size]
}

// cString returns the text before the first NUL, cut at maxName.
func cString(data []byte) string {
	text, _, _ := bytes.Cut(byteRange(data, 0, maxName), []byte{0})
	return string(text)
}

// readUint reads an integer of four or eight bytes, or 0 past the end.
func readUint(order binary.ByteOrder, data []byte, offset, width uint64) uint64 {
	switch field := byteRange(data, offset, width); {
	case uint64(len(field)) < width:
		return 0
	case width == 4:
		return uint64(order.Uint32(field))
	default:
		return order.Uint64(field)
	}
}

// decode reads a little-endian value, and reports whether all of it was there.
func decode(data []byte, offset uint64, into any) bool {
	_, err := binary.Decode(byteRange(data, offset, uint64(len(data))), binary.LittleEndian, into)
	return err == nil
}
