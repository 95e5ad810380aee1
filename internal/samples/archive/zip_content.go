package archive

import (
	"compress/flate"
	"errors"
	"io"

	"github.com/custody/custody/internal/samples/archive/deflate64"
)

const (
	methodStore     = 0
	methodDeflate   = 8
	methodDeflate64 = 9
	methodAES       = 99
)

// errPassword says that a password failed the quick check in an encryption header.
var errPassword = errors.New("wrong password")

func (e entry) open(r io.ReaderAt, passwords []string, budget *Budget) (io.Reader, error) {
	if e.method != methodStore && e.method != methodDeflate && e.method != methodDeflate64 || e.flags&flagStrong != 0 {
		return nil, ErrMethod
	}
	local, err := readAt(r, e.offset, localLen)
	if err != nil || string(local[:4]) != localMagic {
		return nil, asDamaged(err)
	}
	data := io.NewSectionReader(r, e.offset+localLen+int64(u16(local[26:]))+int64(u16(local[28:])), e.packed)
	if e.flags&flagEncrypted == 0 {
		return budget.charge(e.unpack(data)), nil
	}
	password, err := e.findPassword(data, passwords, budget)
	if err != nil {
		return nil, err
	}
	plain, err := e.decrypt(data, password)
	if err != nil {
		return nil, err
	}
	return budget.charge(e.unpack(plain)), nil
}

func (e entry) decrypt(data *io.SectionReader, password string) (io.Reader, error) {
	if e.aesVersion != 0 {
		return decryptAES(data, password, e.aesStrength)
	}
	check := byte(e.crc >> 24)
	if e.flags&flagDescriptor != 0 {
		check = byte(e.time >> 8)
	}
	return decryptZipCrypto(data, password, check)
}

// findPassword proves a password by unpacking with it, because one wrong
// password in 256 passes ZipCrypto's quick check. So with ZipCrypto, damage
// cannot be told from a wrong password. AES lets one in 65,536 through, and
// needs the proof only to choose among several.
func (e entry) findPassword(data *io.SectionReader, passwords []string, budget *Budget) (string, error) {
	var likely []string
	for _, password := range passwords {
		if _, err := e.decrypt(data, password); err == nil {
			likely = append(likely, password)
		} else if !errors.Is(err, errPassword) {
			return "", err
		}
	}
	for i, password := range likely {
		if e.aesVersion != 0 && i == len(likely)-1 {
			return password, nil
		}
		if err := e.tryPassword(data, password, budget); !errors.Is(err, ErrDamaged) {
			return password, err
		}
	}
	return "", ErrEncrypted
}

func (e entry) tryPassword(data *io.SectionReader, password string, budget *Budget) error {
	plain, err := e.decrypt(data, password)
	if err != nil {
		return err
	}
	return budget.try(e.unpack(plain), e.packed)
}

func (e entry) unpack(packed io.Reader) io.Reader {
	plain := packed
	switch e.method {
	case methodDeflate:
		plain = flate.NewReader(packed)
	case methodDeflate64:
		plain = deflate64.NewReader(packed)
	}
	return &checkedReader{plain: plain, check: func(size int64, crc uint32) error {
		// Inflating may stop short of the end, where AES checks its authentication code.
		if _, err := io.Copy(io.Discard, packed); err != nil {
			return err
		}
		hasCRC := e.aesVersion != aesWithoutCRC
		if size != e.size || hasCRC && crc != e.crc {
			return ErrDamaged
		}
		return nil
	}}
}
