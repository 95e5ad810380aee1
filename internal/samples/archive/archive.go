// Package archive reads archives that may be hostile or protected by a password,
// and writes the protected zip in which a sample is handed out.
//
// Members are streamed, and charged to a budget of bytes really unpacked. A zip's
// directory is read one entry at a time (archive/zip holds all of it). A 7z or xz
// file chooses how much memory its decoder takes, so only a confined child may read
// archives. A member's name is only ever text: nothing here touches the file system.
package archive

import (
	"cmp"
	"errors"
	"hash/crc32"
	"io"
	"strings"
)

// What can be wrong with an archive or a member. Any other error is a failure of the underlying reader.
var (
	ErrEncrypted = errors.New("encrypted, and no password opens it")
	ErrMembers   = errors.New("too many members")
	ErrBytes     = errors.New("too large when unpacked")
	ErrDamaged   = errors.New("damaged")
	ErrMethod    = errors.New("packed by an unsupported method")
	ErrUDF       = errors.New("its UDF file system is not read")
)

// Member is a file in an archive.
type Member struct {
	// Name is valid UTF-8 without control characters. It may hold any path, so it must never be used as one.
	// It is empty for the content of a compressed file that records no name.
	Name string
	// Open streams the content, which is charged to the budget as it is read
	// and can be trusted only once the reader has returned io.EOF.
	// It is called at most once, and its reader is valid until the next member.
	Open func() (io.Reader, error)
}

// sourceReader marks the failures of the underlying reader, so that a failing disk is not taken for a damaged archive.
type sourceReader struct{ r io.ReaderAt }

type sourceError struct{ error }

func (e sourceError) Unwrap() error { return e.error }

func (s sourceReader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := s.r.ReadAt(p, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		err = sourceError{err}
	}
	return n, err
}

func readAt(r io.ReaderAt, offset int64, n int) ([]byte, error) {
	if offset < 0 {
		return nil, ErrDamaged
	}
	p := make([]byte, n)
	if got, err := r.ReadAt(p, offset); got < n {
		return nil, asDamaged(err)
	}
	return p, nil
}

func hasMagic(r io.ReaderAt, offset int64, magic string) bool {
	got, err := readAt(r, offset, len(magic))
	return err == nil && string(got) == magic
}

// asDamaged blames the archive for any error that did not come from its source.
func asDamaged(err error) error {
	if _, failed := errors.AsType[sourceError](err); failed {
		return err
	}
	return ErrDamaged
}

// classify turns a decoder's error into one of this package's.
func classify(err error) error {
	for _, known := range []error{ErrEncrypted, ErrMembers, ErrBytes, ErrDamaged, ErrMethod} {
		if errors.Is(err, known) {
			return known
		}
	}
	// The libraries for 7z and xz export no value for this error.
	if text := err.Error(); strings.Contains(text, "unsupported compression") || strings.Contains(text, "unsupported filter") {
		return ErrMethod
	}
	return asDamaged(err)
}

// checkedReader ends with the error of check, if the content's size or CRC-32 gives one.
type checkedReader struct {
	plain io.Reader
	check func(size int64, crc uint32) error
	size  int64
	crc   uint32
}

func (c *checkedReader) Read(p []byte) (int, error) {
	n, err := c.plain.Read(p)
	c.size += int64(n)
	c.crc = crc32.Update(c.crc, crc32.IEEETable, p[:n])
	if err == io.EOF { //nolint:errorlint // a wrapped EOF is damage
		err = cmp.Or(c.check(c.size, c.crc), io.EOF)
	}
	return n, err
}
