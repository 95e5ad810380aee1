package archive

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/sha1"
	"crypto/subtle"
	"encoding/binary"
	"errors"
	"hash"
	"io"
)

// WinZip's AES stores a salt, a password verifier, the ciphertext and an authentication code.
const (
	aesVerifierLen = 2
	aesCodeLen     = 10
	aesRounds      = 1000
	// AE-2 leaves the CRC out, where AE-1 keeps it.
	aesWithoutCRC = 2
)

// decryptAES takes strengths 1, 2 and 3, which mean keys of 128, 192 and 256 bits.
func decryptAES(data *io.SectionReader, password string, strength byte) (io.Reader, error) {
	if strength < 1 || strength > 3 {
		return nil, ErrMethod
	}
	keyLen := 8 + 8*int(strength)
	saltLen := keyLen / 2
	header, err := readAt(data, 0, saltLen+aesVerifierLen)
	if err != nil {
		return nil, err
	}
	length := data.Size() - int64(len(header)) - aesCodeLen
	if length < 0 {
		return nil, ErrDamaged
	}
	keys, err := pbkdf2.Key(sha1.New, password, header[:saltLen], aesRounds, 2*keyLen+aesVerifierLen)
	if err != nil {
		return nil, err
	}
	if !bytes.Equal(keys[2*keyLen:], header[saltLen:]) {
		return nil, errPassword
	}
	code, err := readAt(data, data.Size()-aesCodeLen, aesCodeLen)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(keys[:keyLen])
	if err != nil {
		return nil, err
	}
	text := &macReader{
		text: io.NewSectionReader(data, int64(len(header)), length),
		mac:  hmac.New(sha1.New, keys[keyLen:2*keyLen]),
		code: code,
	}
	return cipher.StreamReader{S: &littleEndianCTR{block: block}, R: text}, nil
}

// macReader ends with ErrDamaged unless the ciphertext matches its code.
type macReader struct {
	text io.Reader
	mac  hash.Hash
	code []byte
}

func (a *macReader) Read(p []byte) (int, error) {
	n, err := a.text.Read(p)
	a.mac.Write(p[:n])
	if errors.Is(err, io.EOF) && !hmac.Equal(a.mac.Sum(nil)[:aesCodeLen], a.code) {
		err = ErrDamaged
	}
	return n, err
}

// littleEndianCTR is counter mode as WinZip counts, from 1; cipher.NewCTR is big-endian.
type littleEndianCTR struct {
	block        cipher.Block
	counter, pad [aes.BlockSize]byte
	unused       []byte
}

func (c *littleEndianCTR) XORKeyStream(dst, src []byte) {
	for len(src) > 0 {
		if len(c.unused) == 0 {
			binary.LittleEndian.PutUint64(c.counter[:], binary.LittleEndian.Uint64(c.counter[:])+1)
			c.block.Encrypt(c.pad[:], c.counter[:])
			c.unused = c.pad[:]
		}
		n := subtle.XORBytes(dst, src, c.unused)
		dst, src, c.unused = dst[n:], src[n:], c.unused[n:]
	}
}
