package office

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/binary"
	"encoding/xml"
	"hash"
	"slices"
	"unicode/utf16"
)

// defaultPassword is tried by Excel without asking, so it hides a workbook from scanners and not from its reader.
const defaultPassword = "VelvetSweatshop"

// scheme decrypts in place, if the password is the right one.
type scheme func(password string, content []byte) bool

// Decrypt opens an OOXML package, given the streams EncryptionInfo and EncryptedPackage ([MS-OFFCRYPTO] 2.3.4).
func Decrypt(info, encrypted []byte, passwords []string) ([]byte, error) {
	const standardVersion, agileVersion = 2, 4
	var decrypt scheme
	switch header := cursorAt(info, 8); cursorAt(info, 2).u16() {
	case standardVersion:
		decrypt = standardScheme(header)
	case agileVersion:
		decrypt = agileScheme(header.rest)
	}
	if decrypt == nil {
		return nil, ErrCipher
	}
	c := cursor{rest: encrypted}
	size := c.number(8)
	c.rest = slices.Clone(c.rest[:len(c.rest)-len(c.rest)%aes.BlockSize])
	for _, password := range slices.Concat(passwords, []string{defaultPassword}) {
		if decrypt(password, c.rest) {
			plain := c.take(size)
			return plain, c.err
		}
	}
	return nil, ErrPassword
}

// standardScheme is that of Office 2007. It returns nil unless the cipher is AES.
func standardScheme(c *cursor) scheme {
	const aes128, aes256, rounds = 0x660E, 0x6610, 50_000
	header := cursor{rest: c.take(c.u32())}
	algorithm, keyBits := cursorAt(header.rest, 8).u32(), cursorAt(header.rest, 16).u32()
	salt, verifier := c.take(c.u32()), c.take(aes.BlockSize)
	c.u32()
	check := slices.Concat(verifier, c.take(2*aes.BlockSize))
	if c.err != nil || algorithm < aes128 || algorithm > aes256 || !isKeySize(keyBits) {
		return nil
	}
	return func(password string, content []byte) bool {
		h := sha1.New()
		secret := digest(h, stretch(h, salt, password, rounds), make([]byte, 4))
		var key []byte
		for _, pad := range []byte{0x36, 0x5C} {
			padded := bytes.Repeat([]byte{pad}, sha1.BlockSize)
			for i, b := range secret {
				padded[i] ^= b
			}
			key = append(key, digest(h, padded)...)
		}
		plain := slices.Clone(check)
		decryptECB(key[:keyBits/8], plain)
		if !bytes.HasPrefix(plain[aes.BlockSize:], digest(h, plain[:aes.BlockSize])) {
			return false
		}
		decryptECB(key[:keyBits/8], content)
		return true
	}
}

// agileKey describes the key of the content, or the key from a password that encrypts that one.
type agileKey struct {
	Cipher       string     `xml:"cipherAlgorithm,attr"`
	Chaining     string     `xml:"cipherChaining,attr"`
	Hash         string     `xml:"hashAlgorithm,attr"`
	Bits         int        `xml:"keyBits,attr"`
	Rounds       int        `xml:"spinCount,attr"`
	Salt         base64Text `xml:"saltValue,attr"`
	Verifier     base64Text `xml:"encryptedVerifierHashInput,attr"`
	VerifierHash base64Text `xml:"encryptedVerifierHashValue,attr"`
	Value        base64Text `xml:"encryptedKeyValue,attr"`
}

type base64Text []byte

func (b *base64Text) UnmarshalText(text []byte) (err error) {
	*b, err = base64.StdEncoding.AppendDecode(nil, text)
	return err
}

var agileHashes = map[string]func() hash.Hash{
	"SHA1": sha1.New, "SHA256": sha256.New, "SHA384": sha512.New384, "SHA512": sha512.New,
}

func (k agileKey) supported() bool {
	const maxRounds = 1_000_000 // Office uses a tenth of this
	return k.Cipher == "AES" && k.Chaining == "ChainingModeCBC" && agileHashes[k.Hash] != nil &&
		isKeySize(k.Bits) && k.Rounds <= maxRounds
}

// agileScheme is that of Office 2010 and later. It returns nil unless the cipher is AES, and a password holds the key.
func agileScheme(description []byte) scheme {
	const (
		verifierBlock     = "\xfe\xa7\xd2\x76\x3b\x4b\x9e\x79"
		verifierHashBlock = "\xd7\xaa\x0f\x6d\x30\x61\x34\x4e"
		keyBlock          = "\x14\x6e\x0b\xe7\xab\xac\xd0\xd6"
		segmentSize       = 4096
	)
	var keys struct {
		Content agileKey   `xml:"keyData"`
		Holders []agileKey `xml:"keyEncryptors>keyEncryptor>encryptedKey"`
	}
	err := xml.Unmarshal(description, &keys)
	first := slices.IndexFunc(keys.Holders, agileKey.supported)
	if err != nil || first < 0 || !keys.Content.supported() {
		return nil
	}
	holder := keys.Holders[first]
	return func(password string, content []byte) bool {
		h := agileHashes[holder.Hash]()
		secret := stretch(h, holder.Salt, password, holder.Rounds)
		open := func(block string, value []byte) []byte {
			value = resized(value, len(value)-len(value)%aes.BlockSize)
			decryptCBC(resized(digest(h, secret, []byte(block)), holder.Bits/8), holder.Salt, value)
			return value
		}
		verifier := resized(open(verifierBlock, holder.Verifier), len(holder.Salt))
		if !bytes.HasPrefix(open(verifierHashBlock, holder.VerifierHash), digest(h, verifier)) {
			return false
		}
		key := resized(open(keyBlock, holder.Value), keys.Content.Bits/8)
		h = agileHashes[keys.Content.Hash]()
		for i := 0; i*segmentSize < len(content); i++ {
			vector := digest(h, keys.Content.Salt, binary.LittleEndian.AppendUint32(nil, uint32(i)))
			decryptCBC(key, vector, content[i*segmentSize:min((i+1)*segmentSize, len(content))])
		}
		return true
	}
}

// stretch hashes a password over and over, with the number of each round.
func stretch(h hash.Hash, salt []byte, password string, rounds int) []byte {
	wide, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(password))) // a slice of numbers always encodes
	state := append(make([]byte, 4), digest(h, salt, wide)...)
	for round := range rounds {
		binary.LittleEndian.PutUint32(state, uint32(round))
		h.Reset()
		h.Write(state)
		h.Sum(state[:4])
	}
	return state[4:]
}

func digest(h hash.Hash, parts ...[]byte) []byte {
	h.Reset()
	h.Write(slices.Concat(parts...))
	return h.Sum(nil)
}

// resized copies a value, cut or padded as the specification says.
func resized(value []byte, size int) []byte {
	padded := bytes.Repeat([]byte{0x36}, size)
	copy(padded, value)
	return padded
}

func isKeySize(bits int) bool { return bits == 128 || bits == 192 || bits == 256 }

func decryptECB(key, data []byte) {
	block, _ := aes.NewCipher(key) // its size was checked
	for piece := range slices.Chunk(data, aes.BlockSize) {
		block.Decrypt(piece, piece)
	}
}

func decryptCBC(key, vector, data []byte) {
	block, _ := aes.NewCipher(key) // its size was checked
	cipher.NewCBCDecrypter(block, resized(vector, aes.BlockSize)).CryptBlocks(data, data)
}
