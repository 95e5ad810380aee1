package documents

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/binary"
	"hash/crc32"
	"maps"
	"slices"
)

// RAR returns a RAR 5 archive that stores files without compression, which no free program writes.
// Their contents are encrypted unless the password is empty.
func RAR(password string, files map[string]string) []byte {
	const mainHeader, fileHeader, endHeader, hasExtra, hasData, hasCRC, archiveAttribute = 1, 2, 5, 1, 2, 4, 0x20
	out := append([]byte("Rar!\x1a\x07\x01\x00"), rarHeader(rarNumbers(mainHeader, 0, 0))...)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		content := []byte(files[name])
		packed, extra := content, []byte(nil)
		start := rarNumbers(fileHeader, hasData)
		if password != "" {
			packed, extra = rarEncrypt(content, password)
			start = rarNumbers(fileHeader, hasData|hasExtra, len(extra))
		}
		out = slices.Concat(out, rarHeader(slices.Concat(
			start, rarNumbers(len(packed), hasCRC, len(content), archiveAttribute),
			binary.LittleEndian.AppendUint32(nil, crc32.ChecksumIEEE(content)),
			rarNumbers(0, 0, len(name)), []byte(name), extra,
		)), packed)
	}
	return append(out, rarHeader(rarNumbers(endHeader, 0, 0))...)
}

func rarNumbers(numbers ...int) (out []byte) {
	for _, n := range numbers {
		out = binary.AppendUvarint(out, uint64(n))
	}
	return out
}

func rarHeader(fields []byte) []byte {
	sized := append(rarNumbers(len(fields)), fields...)
	return append(binary.LittleEndian.AppendUint32(nil, crc32.ChecksumIEEE(sized)), sized...)
}

// rarEncrypt also returns the header's record of the encryption, with the value that checks a password.
func rarEncrypt(content []byte, password string) (packed, record []byte) {
	const encryption, hasCheck, logRounds = 1, 1, 4
	salt, iv := []byte("a harmless salt."), []byte("a harmless start")
	// Neither the derivation nor the cipher can fail with a key of 32 bytes.
	key, _ := pbkdf2.Key(sha256.New, password, salt, 1<<logRounds, 32)
	long, _ := pbkdf2.Key(sha256.New, password, salt, 1<<logRounds+32, 32)
	block, _ := aes.NewCipher(key)

	packed = slices.Concat(content, make([]byte, -len(content)&(aes.BlockSize-1)))
	cipher.NewCBCEncrypter(block, iv).CryptBlocks(packed, packed)
	check := make([]byte, 8)
	for i, b := range long {
		check[i%len(check)] ^= b
	}
	sum := sha256.Sum256(check)
	record = slices.Concat(rarNumbers(encryption, 0, hasCheck, logRounds), salt, iv, check, sum[:4])
	return packed, append(rarNumbers(len(record)), record...)
}
