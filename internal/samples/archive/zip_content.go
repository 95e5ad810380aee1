package archive

import (
	"compress/flate"
	"errors"
	"hash/crc32"
	"io"
)

const (
	methodStore   = 0
	methodDeflate = 8
	methodAES     = 99
)

// errPassword says that a password failed the quick check in an encryption header.
var errPassword = errors.New("wrong password")

func (e entry) open(r io.ReaderAt, passwords []string, budget *Budget) (io.Reader, error) {
	if e.method != methodStore && e.method != methodDeflate || e.flags&flagStrong != 0 {
		return nil, ErrMethod
	}
	local, err := readAt(r, e.offset, localLen)
	if err != nil || string(local[:4]) != localMagic {
		return nil, asDamaged(err)
	}
	data := io.NewSectionReader(r, e.offset+localLen+int64(u16(local[26:]))+int64(u16(local[28:])), e.packed)
	if e.flags&flagEncrypted == 0 {
		return e.unpack(data, budget), nil
	}
	password, err := e.findPassword(data, passwords, budget)
	if err != nil {
		return nil, err
	}
	plain, err := e.decrypt(data, password)
	if err != nil {
		return nil, err
	}
	return e.unpack(plain, budget), nil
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

// tryPassword is free for a right password and for the noise that a wrong one gives.
// What expands and then fails is charged, or a bomb could go off here for nothing.
func (e entry) tryPassword(data *io.SectionReader, password string, budget *Budget) error {
	plain, err := e.decrypt(data, password)
	if err != nil {
		return err
	}
	trial := *budget
	n, err := io.Copy(io.Discard, e.unpack(plain, &trial))
	if errors.Is(err, ErrBytes) {
		budget.Bytes = 0
	} else if err != nil {
		budget.Bytes -= max(0, n-e.packed)
	}
	return err
}

func (e entry) unpack(packed io.Reader, budget *Budget) io.Reader {
	c := &checkedReader{entry: e, packed: packed, plain: packed, budget: budget}
	if e.method == methodDeflate {
		c.plain = flate.NewReader(packed)
	}
	return c
}

// checkedReader charges a member's bytes to the budget and checks them at the end.
type checkedReader struct {
	entry         entry
	packed, plain io.Reader
	budget        *Budget
	read          int64
	crc           uint32
	err           error
}

func (c *checkedReader) Read(p []byte) (int, error) {
	if c.err != nil {
		return 0, c.err
	}
	n, err := c.plain.Read(p)
	if int64(n) > c.budget.Bytes {
		n = int(max(0, c.budget.Bytes))
		c.budget.Bytes, c.err = 0, ErrBytes
		return n, c.err
	}
	c.budget.Bytes -= int64(n)
	c.read += int64(n)
	c.crc = crc32.Update(c.crc, crc32.IEEETable, p[:n])
	if errors.Is(err, io.EOF) {
		c.err = c.verify()
	} else if err != nil {
		c.err = asDamaged(err)
	}
	return n, c.err
}

func (c *checkedReader) verify() error {
	// Inflating may stop short of the end, where AES checks its authentication code.
	if _, err := io.Copy(io.Discard, c.packed); err != nil {
		return asDamaged(err)
	}
	hasCRC := c.entry.aesVersion != aesWithoutCRC
	if c.read != c.entry.size || hasCRC && c.crc != c.entry.crc {
		return ErrDamaged
	}
	return io.EOF
}
