package office

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"fmt"
	"io"

	"github.com/custody/custody/internal/samples/document/codepage"
)

// Presentation is what a .ppt says, in all the versions of it that the file keeps.
type Presentation struct {
	// Texts are those of slides and notes, and the targets of links.
	Texts []string
	// Objects are compound files: the VBA project, and whatever is embedded.
	Objects [][]byte
}

// ReadPresentation parses the streams "PowerPoint Document" and "Current User" ([MS-PPT] 2.1).
// Its objects may unpack to limit bytes in all.
func ReadPresentation(stream, currentUser []byte, limit int) (p Presentation, err error) {
	const (
		tokenAt, encryptedToken                = 12, 0xF3D1C4DF
		container                              = 0xF
		wideText, narrowText, label, oleObject = 0x0FA0, 0x0FA8, 0x0FBA, 0x1011
	)
	if cursorAt(currentUser, tokenAt).u32() == encryptedToken {
		return p, ErrCipher
	}
	c := cursor{rest: stream}
	for len(c.rest) >= 8 {
		options, kind, size := c.u16(), c.u16(), c.u32()
		if options&container == container && kind != oleObject && size <= len(c.rest) {
			continue // its records follow
		}
		switch body := c.take(size); kind {
		case wideText, label:
			p.Texts = append(p.Texts, codepage.Decode(codepage.UTF16, body))
		case narrowText:
			p.Texts = append(p.Texts, codepage.Decode(codepage.Western, body))
		case oleObject:
			if compressed := options>>4 != 0; compressed {
				var damage error
				body, damage = inflate(cursorAt(body, 4).rest, cursorAt(body, 0).u32(), limit)
				limit, err = limit-len(body), cmp.Or(err, damage)
			}
			if len(body) > 0 {
				p.Objects = append(p.Objects, body)
			}
		}
	}
	return p, cmp.Or(err, c.err)
}

// inflate stops at the declared size, since PowerPoint leaves out the end of a zlib stream.
func inflate(packed []byte, size, limit int) ([]byte, error) {
	if size > limit {
		return nil, ErrTooLarge
	}
	var plain bytes.Buffer
	reader, err := zlib.NewReader(bytes.NewReader(packed))
	if err == nil {
		_, err = io.CopyN(&plain, reader, int64(size))
	}
	if err != nil {
		return plain.Bytes(), fmt.Errorf("an object is damaged (%w)", err)
	}
	return plain.Bytes(), nil
}
