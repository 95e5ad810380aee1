package documents

import (
	"bytes"
	"compress/zlib"
	"crypto/aes"
	"crypto/sha1"
	"slices"
	"unicode/utf16"
)

// VBAProject makes the streams, under a prefix such as "Macros/", of a project with one module named Module1.
func VBAProject(prefix, source string) map[string][]byte {
	record := func(kind uint16, body []byte) []byte { return packed(kind, uint32(len(body)), body) }
	directory := slices.Concat(
		record(0x03, packed(uint16(1252))), packed(uint16(0x09), uint32(4), [6]byte{}),
		record(0x19, []byte("Module1")), record(0x1A, []byte("Module1")), record(0x31, packed(uint32(0))),
		record(0x2B, nil), record(0x10, nil))
	return map[string][]byte{
		prefix + "VBA/dir":     vbaLiterals(directory),
		prefix + "VBA/Module1": vbaLiterals([]byte(source)),
	}
}

// vbaLiterals writes data in VBA's compressed form, with no repeats found.
func vbaLiterals(data []byte) []byte {
	container := []byte{1}
	for chunk := range slices.Chunk(data, 3000) {
		var tokens []byte
		for group := range slices.Chunk(chunk, 8) {
			tokens = append(append(tokens, 0), group...)
		}
		container = packed(container, uint16(0xB000+len(tokens)-1), tokens)
	}
	return container
}

// Doc makes the streams of a Word 97 document.
func Doc(text, template string) map[string][]byte {
	const textAt = 0x400
	body, name := utf16.Encode([]rune(text)), utf16.Encode([]rune(template))
	pieces := packed(byte(2), []uint32{16, 0, uint32(len(body))}, uint16(0), uint32(textAt), uint16(0))
	associated := packed([]uint16{0xFFFF, 2, 0, 0, uint16(len(name))}, name)
	header := make([]byte, textAt)
	copy(header, packed([]uint16{0xA5EC, 0xC1}))
	copy(header[0x19A:], packed([]uint32{uint32(len(pieces)), uint32(len(associated)), 0, uint32(len(pieces))}))
	return map[string][]byte{"WordDocument": packed(header, body), "0Table": packed(pieces, associated)}
}

// XLSRecord makes one record of a Workbook stream, of strings and values of a fixed size.
func XLSRecord(kind uint16, fields ...any) []byte {
	body := packed(fields...)
	return packed(kind, uint16(len(body)), body)
}

// Packaged makes the Ole10Native stream in which Office embeds any file. A reader is shown the label.
func Packaged(label, name string, content []byte) []byte {
	path := `C:\Temp\` + name + "\x00"
	body := packed(uint16(2), label+"\x00", path, []uint16{0, 3}, uint32(len(path)), path, uint32(len(content)), content)
	return packed(uint32(len(body)), body)
}

// ActiveMime compresses a compound file as Word does for a document in HTML or XML.
func ActiveMime(file []byte) []byte {
	var compressed bytes.Buffer
	writer := zlib.NewWriter(&compressed)
	_, _ = writer.Write(file) // a buffer takes all
	writer.Close()
	return packed("ActiveMime\x00\x00\x01\xf0", []uint32{4, 0xFFFFFFFF, 0xF0070000, uint32(compressed.Len()), 4, 4, 0, 0},
		uint32(len(file)), compressed.Bytes())
}

// EncryptedOOXML encrypts a package as Office 2007 does.
func EncryptedOOXML(plain []byte, password string) []byte {
	const salt, verifier = "sixteen of salt.", "sixteen to check"
	secret := sha1.Sum(packed(salt, utf16.Encode([]rune(password))))
	for round := range uint32(50_000) {
		secret = sha1.Sum(packed(round, secret[:]))
	}
	secret = sha1.Sum(packed(secret, uint32(0)))
	padded := packed(secret, [44]byte{})
	for i := range padded {
		padded[i] ^= 0x36
	}
	key := sha1.Sum(padded)
	block, _ := aes.NewCipher(key[:16]) // the size is valid
	encrypt := func(data []byte) []byte {
		data = packed(data, make([]byte, -len(data)&(aes.BlockSize-1)))
		for piece := range slices.Chunk(data, aes.BlockSize) {
			block.Encrypt(piece, piece)
		}
		return data
	}
	header := packed([]uint32{0x24, 0, 0x660E, 0x8004, 128, 0x18, 0, 0}, uint16(0))
	return Compound(map[string][]byte{
		"EncryptionInfo": packed([]uint16{3, 2}, []uint32{0x24, uint32(len(header))}, header,
			uint32(len(salt)), salt, encrypt([]byte(verifier)), uint32(sha1.Size), encrypt(packed(sha1.Sum([]byte(verifier))))),
		"EncryptedPackage": packed(uint64(len(plain)), encrypt(plain)),
	})
}
