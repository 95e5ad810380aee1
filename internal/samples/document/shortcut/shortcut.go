// Package shortcut parses a Windows shortcut, whose format is Microsoft's MS-SHLLINK.
//
// Any bytes may be given: no length in them is trusted.
package shortcut

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// signature is the header's size and the class id of a shell link.
const signature = "L\x00\x00\x00\x01\x14\x02\x00\x00\x00\x00\x00\xc0\x00\x00\x00\x00\x00\x00\x46"

// The flags of the header.
const (
	hasItems = 1 << iota
	hasLocation
	hasDescription
	hasRelativePath
	hasDirectory
	hasArguments
	hasIcon
	isUnicode
)

const maxPath = 260

// Shortcut is what a shortcut starts, and how it looks.
type Shortcut struct {
	// Targets are the paths by which it names its target, the most telling first. They need not agree, and Windows may use any.
	Targets                                 []string
	Arguments, Directory, Icon, Description string
	// Machine is the name of the computer on which the target was last seen.
	Machine string
	// Appended is what follows the shortcut's end.
	Appended []byte
}

// Detect reports whether the bytes begin as a shortcut does.
func Detect(data []byte) bool { return bytes.HasPrefix(data, []byte(signature)) }

// Parse returns what it could read, also with an error.
func Parse(data []byte) (Shortcut, error) {
	const headerBytes = 76
	p := parser{rest: data}
	flags := number(p.take("header", headerBytes), len(signature), 4)
	if flags&hasItems != 0 {
		p.itemPath = itemPath(p.take("list of items", number(p.take("list of items", 2), 0, 2)))
	}
	if flags&hasLocation != 0 {
		p.locationPath = locationPath(p.take("location", number(p.rest, 0, 4)))
	}
	p.strings(flags)
	p.blocks()
	for _, path := range []string{p.variablePath, p.locationPath, p.itemPath, p.relativePath} {
		if path != "" && !slices.Contains(p.Targets, path) {
			p.Targets = append(p.Targets, path)
		}
	}
	return p.Shortcut, p.err
}

type parser struct {
	Shortcut
	variablePath, locationPath, itemPath, relativePath string

	rest []byte
	err  error
}

// take returns the next bytes, or as many as there are.
func (p *parser) take(part string, size int) []byte {
	if size > len(p.rest) {
		size, p.err = len(p.rest), cmp.Or(p.err, fmt.Errorf("the shortcut ends within its %s", part))
	}
	taken := p.rest[:size]
	p.rest = p.rest[size:]
	return taken
}

func (p *parser) strings(flags int) {
	decode, width := narrow, 1
	if flags&isUnicode != 0 {
		decode, width = wide, 2
	}
	for _, field := range []struct {
		flag int
		name string
		text *string
	}{
		{hasDescription, "description", &p.Description},
		{hasRelativePath, "relative path", &p.relativePath},
		{hasDirectory, "working directory", &p.Directory},
		{hasArguments, "arguments", &p.Arguments},
		{hasIcon, "icon", &p.Icon},
	} {
		if flags&field.flag == 0 {
			continue
		}
		length := number(p.take(field.name, 2), 0, 2)
		if field.flag < hasArguments {
			length = min(length, maxPath) // Windows reads no more, so a greater length would hide the arguments
		}
		*field.text = decode(p.take(field.name, length*width))
	}
}

func (p *parser) blocks() {
	const (
		variableTarget = 0x01
		tracker        = 0x03
		variableIcon   = 0x07
		items          = 0x0c
	)
	for len(p.rest) >= 4 {
		size := number(p.rest, 0, 4)
		if size < 4 {
			p.Appended = p.rest[4:]
			return
		}
		if number(p.rest, 5, 3) != 0xa00000 {
			p.Appended = p.rest
			return
		}
		block := p.take("extra data", size)
		switch body := from(block, 8); number(block, 4, 1) {
		case variableTarget:
			p.variablePath = cmp.Or(wide(from(body, maxPath)), narrow(body))
		case variableIcon:
			p.Icon = cmp.Or(wide(from(body, maxPath)), narrow(body), p.Icon)
		case tracker:
			p.Machine = narrow(from(body, 8))
		case items:
			p.itemPath = cmp.Or(itemPath(body), p.itemPath)
		}
	}
}

// locationPath reads the structure LinkInfo: a local folder or a share, and the rest of the path.
func locationPath(info []byte) string {
	const local, shared, unicodeHeader = 1, 2, 0x24
	path := func(narrowAt, wideAt int) string {
		if offset := number(info, wideAt, 4); number(info, 4, 4) >= unicodeHeader && offset != 0 {
			return wide(from(info, offset))
		}
		if offset := number(info, narrowAt, 4); offset != 0 {
			return narrow(from(info, offset))
		}
		return ""
	}
	switch flags, suffix := number(info, 8, 4), path(24, 32); {
	case flags&local != 0:
		return join(path(16, 28), suffix)
	case flags&shared != 0:
		share := from(info, number(info, 20, 4))
		return join(narrow(from(share, number(share, 8, 4))), suffix)
	}
	return ""
}

func join(folder, name string) string {
	if folder == "" || name == "" {
		return folder + name
	}
	return strings.TrimSuffix(folder, `\`) + `\` + name
}

// number reads an unsigned number of up to four bytes. It is 0 past the end.
func number(data []byte, at, size int) int {
	var digits [4]byte
	copy(digits[:size], from(data, at))
	return int(min(binary.LittleEndian.Uint32(digits[:]), 1<<31-1))
}

func from(data []byte, at int) []byte { return data[min(at, len(data)):] }

// narrow reads text up to a zero. A shortcut does not name its code page, so the western one stands in.
func narrow(data []byte) string {
	data, _, _ = bytes.Cut(data, []byte{0})
	text, _ := charmap.Windows1252.NewDecoder().Bytes(data) // it replaces what it cannot decode
	return string(text)
}

// wide reads UTF-16 up to a zero.
func wide(data []byte) string {
	end := 0
	for end+1 < len(data) && number(data, end, 2) != 0 {
		end += 2
	}
	text, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().Bytes(data[:end]) // as in narrow
	return string(text)
}
