package document

import (
	"errors"

	"github.com/custody/custody/internal/samples/archive"
)

// Cause is why content was not opened. It goes into events, so unlike a library's error it must quote nothing of the file.
type Cause string

// The causes that any format can have. A reader declares its own beside them.
const (
	Encrypted Cause = "encrypted, and no password opens it"
	Damaged   Cause = "damaged"
)

func (c Cause) Error() string { return string(c) }

func causeOf(err error) Cause {
	if cause, ok := errors.AsType[Cause](err); ok {
		return cause
	}
	switch {
	case errors.Is(err, archive.ErrEncrypted):
		return Encrypted
	case errors.Is(err, archive.ErrMethod):
		return Cause(archive.ErrMethod.Error())
	case errors.Is(err, archive.ErrUDF):
		return noReader("UDF")
	}
	return Damaged
}
