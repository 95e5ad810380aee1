package office

import (
	"cmp"
	"errors"
	"math/bits"
	"strings"

	"github.com/custody/custody/internal/platform/lazy"
	"github.com/custody/custody/internal/samples/document/codepage"
)

var errCompression = errors.New("it is damaged: its compression is not valid")

// Module is one file of a VBA project.
type Module struct{ Name, Source string }

// Modules reads a VBA project ([MS-OVBA] 2.3.4), whose streams it asks for by name. A damaged module hides no other.
// The project may unpack to limit bytes in all.
func Modules(stream func(name string) ([]byte, error), limit int) ([]Module, error) {
	unpack := func(name string, offset int) ([]byte, error) {
		packed, readErr := stream(name)
		plain, err := decompress(cursorAt(packed, offset).rest, limit)
		limit -= len(plain)
		return plain, cmp.Or(readErr, err)
	}
	directory, firstErr := unpack("dir", 0)
	page, entries, err := moduleEntries(directory)
	firstErr = cmp.Or(firstErr, err)

	var modules []Module
	for _, entry := range entries {
		source, err := unpack(entry.stream, entry.offset)
		firstErr = cmp.Or(firstErr, err)
		if err == nil || len(source) > 0 {
			modules = append(modules, Module{Name: entry.name, Source: codepage.Decode(page, source)})
		}
	}
	return modules, firstErr
}

// moduleEntry says where a module's source starts, after its compiled form.
type moduleEntry struct {
	name, stream string
	offset       int
}

func moduleEntries(directory []byte) (page int, entries []moduleEntry, err error) {
	const (
		projectCodePage   = 0x03
		projectVersion    = 0x09
		directoryEnd      = 0x10
		moduleName        = 0x19
		streamName        = 0x1A
		moduleEnd         = 0x2B
		sourceOffset      = 0x31
		streamNameUnicode = 0x32
	)
	var entry moduleEntry
	for c := (cursor{rest: directory}); c.err == nil; {
		kind, size := c.u16(), c.u32()
		if kind == projectVersion {
			size = 6 // it declares 4
		}
		switch body := (cursor{rest: c.take(size)}); kind {
		case projectCodePage:
			page = body.u16()
		case moduleName:
			entry.name = codepage.Decode(page, body.rest)
		case streamName:
			entry.stream = codepage.Decode(page, body.rest)
		case streamNameUnicode:
			entry.stream = cmp.Or(body.utf16(size/2), entry.stream)
		case sourceOffset:
			entry.offset = body.u32()
		case moduleEnd:
			entries, entry = append(entries, entry), moduleEntry{}
		case directoryEnd:
			return page, entries, nil
		}
	}
	return page, entries, errCutShort
}

const chunkSize = 4096

// decompress undoes the run-length encoding of [MS-OVBA] 2.4.1, to at most limit bytes.
func decompress(packed []byte, limit int) (plain []byte, err error) {
	const signature, sizeMask, compressed = 1, 0x0FFF, 0x8000
	c := cursor{rest: packed}
	if c.u8() != signature {
		return nil, errCompression
	}
	for len(c.rest) > 0 && err == nil {
		if len(plain)+chunkSize > limit {
			return plain, ErrTooLarge
		}
		header := c.u16()
		chunk := c.take(header&sizeMask + 1)
		if header&compressed != 0 {
			chunk, err = decompressChunk(chunk)
		}
		plain = append(plain, chunk...)
	}
	return plain, cmp.Or(err, c.err)
}

func decompressChunk(packed []byte) (plain []byte, err error) {
	for c := (cursor{rest: packed}); len(c.rest) > 0; {
		flags := c.u8()
		for bit := 0; bit < 8 && len(c.rest) > 0; bit++ {
			if flags>>bit&1 == 0 {
				plain = append(plain, c.take(1)...)
				continue
			}
			// The further into a chunk, the more of a token's bits are the distance back.
			token, lengthBits := c.u16(), 16-min(max(bits.Len(uint(len(plain)-1)), 4), 12)
			distance, length := token>>lengthBits+1, token&(1<<lengthBits-1)+3
			if distance > len(plain) || len(plain)+length > chunkSize {
				return plain, errCompression
			}
			for range length {
				plain = append(plain, plain[len(plain)-distance])
			}
		}
	}
	return plain, nil
}

var (
	continuedLine = lazy.Regexp(`[ \t]_[ \t]*(?:\r\n|\r|\n)`)
	procedure     = lazy.Regexp(
		`(?i)(?:^|[\r\n:])[ \t]*(?:(?:public|private|friend|static)[ \t]+)*(?:sub|function)[ \t]+([\pL\pN_]+)`)
	// automatic matches what Office calls as a document opens, shows or closes. A click is the reader's own act.
	automatic = lazy.Regexp(`(?i)^(?:auto_?(?:open|close|new|exec|exit|activate|deactivate)` +
		`|document_?(?:open|close|new|beforeclose|change|documentopened|contentcontrolonenter)` +
		`|workbook_(?:open|close|beforeclose|activate|deactivate|windowactivate|sheetcalculate)` +
		`|worksheet_(?:activate|calculate)|onslideshowpagechange` +
		`|.+_(?:layout|painted|painting|gotfocus|mouseenter|mousehover|beforenavigate2|documentcomplete))$`)
)

// Automatic lists the module's procedures that run without being asked for.
func (m Module) Automatic() (names []string) {
	for _, match := range procedure().FindAllStringSubmatch(continuedLine().ReplaceAllString(m.Source, " "), -1) {
		name := match[1]
		if strings.EqualFold(name, "Main") {
			name = m.Name // Word runs the Main of a module that is named AutoOpen
		}
		if automatic().MatchString(name) {
			names = append(names, name)
		}
	}
	return names
}
