package msg

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// firstDictionary is what MS-OXRTFCP puts in the dictionary before the first byte.
const firstDictionary = `{\rtf1\ansi\mac\deff0\deftab720{\fonttbl;}{\f0\fnil \froman \fswiss \fmodern \fscript ` +
	`\fdecor MS Sans SerifSymbolArialTimes New RomanCourier{\colortbl\red0\green0\blue0` + "\r\n" +
	`\par \pard\plain\f0\fs20\b\i\u\tab\tx`

const maxRTF = 32 << 20

var errRTFCut = errors.New("its RTF body is cut short")

// decompress returns as much of an RTF body as can be read.
func decompress(data []byte) (rtf []byte, err error) {
	const headerSize, dictionarySize = 16, 4096
	if len(data) < headerSize {
		return nil, errRTFCut
	}
	size, method, data := binary.LittleEndian.Uint32(data[4:]), string(data[8:12]), data[headerSize:]
	if method == "MELA" {
		return data, nil
	}
	if method != "LZFu" {
		return nil, errors.New("its RTF body is compressed in an unknown way")
	}

	var dictionary [dictionarySize]byte
	end := copy(dictionary[:], firstDictionary)
	put := func(b byte) {
		rtf = append(rtf, b)
		dictionary[end], end = b, (end+1)%dictionarySize
	}
	// A byte of flags says of the next eight items whether each is a literal or a reference. A ninth bit marks their end.
	for flags := 1; len(data) > 1; {
		switch {
		case len(rtf) > maxRTF:
			return rtf, fmt.Errorf("its RTF body is over %d MiB", maxRTF>>20)
		case flags == 1:
			flags, data = 1<<8|int(data[0]), data[1:]
			continue
		case flags&1 == 0:
			put(data[0])
			data = data[1:]
		default:
			reference := int(binary.BigEndian.Uint16(data))
			start, length := reference>>4, reference&0xf+2
			if start == end {
				return rtf, nil
			}
			for i := range length {
				put(dictionary[(start+i)%dictionarySize])
			}
			data = data[2:]
		}
		flags >>= 1
	}
	if uint32(len(rtf)) < size {
		return rtf, errRTFCut
	}
	return rtf, nil
}
