// Package archive reads archives that may be hostile or protected by a password,
// and writes the protected zip in which a sample is handed out.
//
// Memory does not depend on the archive: a zip's directory is read one entry at a
// time (archive/zip holds all of it) and members are streamed. Work is bounded
// by the archive's size and a budget of bytes really unpacked. A member's name
// is only ever text: nothing here touches the file system.
package archive

import (
	"errors"
	"io"
)

// What can be wrong with an archive or a member. Any other error is a failure of the underlying reader.
var (
	ErrEncrypted = errors.New("encrypted, and no password opens it")
	ErrMembers   = errors.New("too many members")
	ErrBytes     = errors.New("too large when unpacked")
	ErrDamaged   = errors.New("damaged")
	ErrMethod    = errors.New("packed by an unsupported method")
)

// Budget is what may still be unpacked. Nested archives use up one budget; it is not safe for concurrent use.
type Budget struct {
	Members int
	Bytes   int64
}

// Member is a file in an archive.
type Member struct {
	// Name is valid UTF-8 without control characters. It may hold any path, so it must never be used as one.
	Name string
	// Open streams the content, which is charged to the budget as it is read
	// and can be trusted only once the reader has returned io.EOF.
	Open func() (io.Reader, error)
}

func (b *Budget) takeMember() error {
	switch {
	case b.Bytes <= 0:
		return ErrBytes
	case b.Members <= 0:
		return ErrMembers
	}
	b.Members--
	return nil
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

// asDamaged blames the archive for any error that did not come from its source.
func asDamaged(err error) error {
	if _, failed := errors.AsType[sourceError](err); failed {
		return err
	}
	return ErrDamaged
}
