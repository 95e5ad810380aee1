package office

import (
	"cmp"
	"errors"
	"strings"

	"github.com/custody/custody/internal/samples/document/codepage"
)

// Word is what a .doc says.
type Word struct {
	// Text is that of the body, the headers, the notes and the text boxes, with the marks that [Fields] reads.
	Text     string
	Template string
}

// ReadWord parses a WordDocument stream ([MS-DOC] 2.5), and asks for its table stream by name.
func ReadWord(main []byte, stream func(name string) ([]byte, error)) (Word, error) {
	const (
		versionAt, flagsAt, textAt, associatedAt, piecesAt = 0x02, 0x0A, 0x18, 0x19A, 0x1A2
		encrypted, secondTable                             = 0x100, 0x200
		word97                                             = 0xC0
	)
	flags := cursorAt(main, flagsAt).u16()
	if flags&encrypted != 0 {
		return Word{}, ErrCipher
	}
	if cursorAt(main, versionAt).u16() < word97 {
		header := cursorAt(main, textAt)
		start, end := header.u32(), header.u32()
		text := cursorAt(main, start)
		return Word{Text: codepage.Decode(codepage.Western, text.take(end-start))}, cmp.Or(header.err, text.err)
	}
	name := "0Table"
	if flags&secondTable != 0 {
		name = "1Table"
	}
	table, readErr := stream(name)
	section := func(at int) *cursor {
		place := cursorAt(main, at)
		offset, size := place.u32(), place.u32()
		return &cursor{rest: cursorAt(table, offset).take(size)}
	}
	text, err := joinPieces(main, section(piecesAt))
	return Word{Text: text, Template: attachedTemplate(section(associatedAt))}, cmp.Or(readErr, err)
}

// attachedTemplate returns the second of a document's associated strings.
func attachedTemplate(associated *cursor) string {
	associated.take(6)
	associated.utf16(associated.u16())
	return associated.utf16(associated.u16())
}

// joinPieces follows the table that says where each stretch of the text is, and in which of two encodings.
func joinPieces(main []byte, c *cursor) (string, error) {
	const formatting, pieceTable, narrow = 1, 2, 1 << 30
	kind := c.u8()
	for ; kind == formatting; kind = c.u8() {
		c.take(c.u16())
	}
	if kind != pieceTable {
		return "", errors.New("it is damaged: the table of its text is missing")
	}
	count := (c.u32() - 4) / 12
	positions := cursor{rest: c.take(4 * (count + 1))}
	var text strings.Builder
	unread := len(main)
	for start := positions.u32(); count > 0 && c.err == nil; count-- {
		end, place := positions.u32(), cursorAt(c.take(8), 2).u32()
		page, size := codepage.UTF16, 2*(end-start)
		if place&narrow != 0 {
			page, size, place = codepage.Western, end-start, (place&^narrow)/2
		}
		piece := cursorAt(main, place)
		text.WriteString(codepage.Decode(page, piece.take(size)))
		if unread -= size; unread < 0 || piece.err != nil {
			return text.String(), errCutShort
		}
		start = end
	}
	return text.String(), c.err
}
