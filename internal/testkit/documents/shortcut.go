package documents

import "unicode/utf16"

// Shortcut makes a Windows shortcut to a local path.
func Shortcut(target, arguments string) []byte {
	const hasLocation, hasArguments, isUnicode = 0x02, 0x20, 0x80
	const locationHeader, volumeBytes = 28, 17
	pathAt, units := uint32(locationHeader+volumeBytes), utf16.Encode([]rune(arguments))
	suffixAt := pathAt + uint32(len(target)) + 1
	return packed("L\x00\x00\x00\x01\x14\x02\x00\x00\x00\x00\x00\xc0\x00\x00\x00\x00\x00\x00\x46",
		uint32(hasLocation|hasArguments|isUnicode), [52]byte{},
		[]uint32{suffixAt + 1, locationHeader, 1, locationHeader, pathAt, 0, suffixAt},
		[]uint32{volumeBytes, 3, 0, 16}, "\x00"+target+"\x00\x00",
		uint16(len(units)), units, uint32(0))
}
