package document

import (
	"bytes"

	"github.com/gabriel-vasile/mimetype"
	"github.com/klauspost/compress/zip"
)

// unreadTypes names the formats that hold content and have no reader, by their media types. A type stands for those
// that derive from it too.
var unreadTypes = map[string]string{
	"text/rtf":                              "RTF",
	"application/onenote":                   "OneNote",
	"application/vnd.ms-cab-compressed":     "CAB",
	"application/x-installshield":           "InstallShield",
	"application/vnd.ms-htmlhelp":           "compiled HTML Help",
	"application/x-msaccess":                "Access",
	"application/postscript":                "PostScript",
	"application/zip":                       "a package built on zip",
	"application/zstd":                      "Zstandard",
	"application/lzip":                      "lzip",
	"application/x-xar":                     "XAR",
	"application/x-cpio":                    "cpio",
	"application/x-rpm":                     "RPM",
	"application/vnd.debian.binary-package": "a Debian package",
	"application/x-chrome-extension":        "a Chrome extension",
}

// unreadMarks are those that the library does not know. A negative offset counts from the end.
var unreadMarks = []struct {
	name   string
	offset int
	mark   string
}{
	{"RTF", 0, `{\rt`}, // Word asks for no more than this
	{"OneNote", 0, "\xe4\x52\x5c\x7b\x8c\xd8\xa7\x4d"},
	{"TNEF (winmail.dat)", 0, "\x78\x9f\x3e\x22"},
	{"an Outlook data file", 0, "!BDN"},
	{"VHD", -512, "conectix"},
	{"VHD", 0, "conectix"},
	{"VHDX", 0, "vhdxfile"},
	{"VMDK", 0, "KDMV"},
	{"DMG", -512, "koly"},
	{"WIM", 0, "MSWIM\x00"},
	{"UDF", 0x8001, "BEA01"},
	{"a FAT disk image", 54, "FAT12   "},
	{"a FAT disk image", 54, "FAT16   "},
	{"a FAT disk image", 82, "FAT32   "},
	{"an NTFS disk image", 3, "NTFS    "},
	{"SquashFS", 0, "hsqs"},
	{"ACE", 7, "**ACE**"},
	{"ARJ", 0, "\x60\xea"},
	{"LHA", 2, "-lh5-"},
	{"LHA", 2, "-lh0-"},
	{"LZMA", 0, "\x5d\x00\x00"},
	{"LZ4", 0, "\x04\x22\x4d\x18"},
	{"compress (.Z)", 0, "\x1f\x9d\x90"},
	{"OpenPGP", 0, "-----BEGIN PGP MESSAGE-----"},
}

// unreadFormat is for a file that no reader took. It returns a cause if the file is known to hold content all the same.
func unreadFormat(data []byte) error {
	for _, m := range unreadMarks {
		at := m.offset
		if at < 0 {
			at += len(data)
		}
		if at >= 0 && at < len(data) && bytes.HasPrefix(data[at:], []byte(m.mark)) {
			return noReader(m.name)
		}
	}
	for kind := mimetype.Detect(data); kind != nil; kind = kind.Parent() {
		if name, ok := unreadTypes[kind.String()]; ok {
			return noReader(name)
		}
	}
	return appendedZip(data)
}

const zipAtEnd Cause = "a zip follows its other content"

// appendedZip finds a zip by its end, as archivers do. A program is left to static analysis, whatever it carries.
func appendedZip(data []byte) error {
	if bytes.HasPrefix(data, []byte("MZ")) || bytes.HasPrefix(data, []byte("\x7fELF")) {
		return nil
	}
	if found, err := zip.NewReader(bytes.NewReader(data), int64(len(data))); err == nil && len(found.File) > 0 {
		return zipAtEnd
	}
	return nil
}

func noReader(format string) Cause { return Cause("there is no reader for " + format) }
