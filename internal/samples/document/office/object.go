package office

import (
	"bytes"
	"cmp"
	"strings"
)

// Unwrap returns the file in an Ole10Native stream. Only the Packager, which embeds any file, records a name.
func Unwrap(stream []byte) (name string, content []byte, err error) {
	const packager, embeddedFile = 2, 3
	native := cursorAt(stream, 4).rest
	c := cursor{rest: native}
	if c.u16() != packager {
		return "", native, nil
	}
	label, source := c.terminated(), c.terminated()
	if c.u16(); c.u16() != embeddedFile {
		return label, native, nil // a link to a file, or a command line
	}
	temporary := cursor{rest: c.take(c.u32())}
	content = c.take(c.u32())
	// The label is only what the reader is shown. The file is opened under the name in its temporary path,
	// which follows again in UTF-16 unless the writer is old.
	err = c.err
	path := cmp.Or(c.utf16(c.u32()), temporary.terminated(), source, label)
	name = path[strings.LastIndexAny(path, `\/`)+1:]
	if strings.Contains(name, "~") && label != "" {
		name = label // the path has only the short name of MS-DOS
	}
	return name, content, err
}

// IsActiveMime reports whether data is a compressed compound file, as Word writes one into HTML and XML.
func IsActiveMime(data []byte) bool { return bytes.HasPrefix(data, []byte("ActiveMime\x00")) }

// InflateActiveMime returns the compound file, if it has at most limit bytes.
func InflateActiveMime(data []byte, limit int) ([]byte, error) {
	c := cursorAt(data, 0x1E)
	c.take(c.u32() + c.u32())
	size := c.u32()
	return inflate(c.rest, size, limit)
}

// urlMoniker is the class id that comes before a URL in a hyperlink or a linked object ([MS-OSHARED] 2.3.7.6).
const urlMoniker = "\xe0\xc9\xea\x79\xf9\xba\xce\x11\x8c\x82\x00\xaa\x00\x4b\xa9\x0b"

// Monikers returns the URLs of the hyperlinks and linked objects in any stream.
func Monikers(stream []byte) (urls []string) {
	_, stream, _ = bytes.Cut(stream, []byte(urlMoniker))
	for len(stream) > 0 {
		var c cursor
		c.rest, stream, _ = bytes.Cut(stream, []byte(urlMoniker))
		urls = append(urls, c.utf16(c.u32()/2))
	}
	return urls
}
