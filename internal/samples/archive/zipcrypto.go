package archive

import (
	"crypto/cipher"
	"hash/crc32"
	"io"
)

// ZipCrypto starts with eleven random bytes and one that checks the password.
const zipCryptoHeaderLen = 12

func decryptZipCrypto(data *io.SectionReader, password string, check byte) (io.Reader, error) {
	header, err := readAt(data, 0, zipCryptoHeaderLen)
	if err != nil {
		return nil, err
	}
	stream := (*decrypter)(newKeys(password))
	stream.XORKeyStream(header, header)
	if header[zipCryptoHeaderLen-1] != check {
		return nil, errPassword
	}
	return cipher.StreamReader{S: stream, R: io.NewSectionReader(data, zipCryptoHeaderLen, data.Size()-zipCryptoHeaderLen)}, nil
}

// keys is the state of the cipher, which every plain byte moves on.
type keys struct{ a, b, c uint32 }

func newKeys(password string) *keys {
	k := &keys{0x12345678, 0x23456789, 0x34567890}
	for _, b := range []byte(password) {
		k.update(b)
	}
	return k
}

func (k *keys) update(plain byte) {
	k.a = crc32.IEEETable[byte(k.a)^plain] ^ k.a>>8
	k.b = (k.b+k.a&0xff)*134775813 + 1
	k.c = crc32.IEEETable[byte(k.c)^byte(k.b>>24)] ^ k.c>>8
}

func (k *keys) pad() byte {
	t := k.c | 2
	return byte(t * (t ^ 1) >> 8)
}

type decrypter keys

func (d *decrypter) XORKeyStream(dst, src []byte) {
	k := (*keys)(d)
	for i, b := range src {
		dst[i] = b ^ k.pad()
		k.update(dst[i])
	}
}

type encrypter keys

func (e *encrypter) XORKeyStream(dst, src []byte) {
	k := (*keys)(e)
	for i, b := range src {
		dst[i] = b ^ k.pad()
		k.update(b)
	}
}
