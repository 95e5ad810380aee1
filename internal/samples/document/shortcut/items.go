package shortcut

import (
	"bytes"
	"cmp"
)

// itemPath joins the shell items that name a drive, a share, a folder, a file or a URL. It passes over the others, such as "This PC".
func itemPath(list []byte) (path string) {
	const drive, entry, network, uri = 0x20, 0x30, 0x40, 0x60
	const longestPath = 1 << 15
	for size := number(list, 0, 2); size > 2; size = number(list, 0, 2) {
		item := list[:min(size, len(list))]
		list = from(list, size)
		switch kind := number(item, 2, 1); {
		case kind&0x70 == drive && number(item, 4, 1) == ':':
			path = narrow(from(item, 3))
		case kind&0x70 == entry:
			if len(path) < longestPath {
				path = join(path, entryName(item))
			}
		case kind&0x70 == network:
			path = narrow(from(item, 5))
		case kind == uri|1:
			decode := narrow
			if number(item, 3, 1)&0x80 != 0 {
				decode = wide
			}
			path = decode(from(item, 8+number(item, 4, 2)))
		}
	}
	return path
}

// entryName prefers the long name, which an extension of the item holds, to one such as POWERS~1.EXE.
func entryName(item []byte) string {
	const nameAt, hasWideName, extensionMark = 14, 0x04, "\x04\x00\xef\xbe"
	name := narrow(from(item, nameAt))
	if number(item, 2, 1)&hasWideName != 0 {
		name = wide(from(item, nameAt))
	}
	mark := bytes.Index(from(item, nameAt), []byte(extensionMark))
	if mark < 0 {
		return name
	}
	extension := from(item, nameAt+mark-4)
	if offset := number(extension, 16, 2); offset != 0 {
		return cmp.Or(wide(from(extension, offset)), name)
	}
	return name
}
