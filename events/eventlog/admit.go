package eventlog

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/custody/custody/events"
)

// MaxAppendBytes is the most that the sizes of one append's events may add up to.
const MaxAppendBytes = 1 << 20

// maxNameBytes bounds stream names and types, which stores keep in indexes.
const maxNameBytes = 512

// Size is what an event counts towards [MaxAppendBytes]. EventStoreDB measures the type in UTF-16.
func Size(e events.Stored) int {
	return len(e.Data) + len(e.Metadata) + 2*len(e.Type)
}

// admit refuses what could not be a Merkle leaf, and what the store would refuse
// with an error that cannot be told from an outage.
func admit(stream string, expected int64, batch []events.Stored) error {
	switch {
	case !validStream(stream):
		return fmt.Errorf("%w: stream name %.80q", ErrMalformed, stream)
	case expected < AnyRevision:
		return fmt.Errorf("%w: expected revision %d", ErrMalformed, expected)
	case len(batch) == 0:
		return fmt.Errorf("%w: no events", ErrMalformed)
	}
	if size := sizeOf(batch); size > MaxAppendBytes {
		return fmt.Errorf("%w: %d bytes, of at most %d", ErrTooLarge, size, MaxAppendBytes)
	}
	for i, e := range batch {
		if flaw := invalidReason(e); flaw != "" {
			return fmt.Errorf("%w: event %d (%.80q) %s", ErrMalformed, i, e.Type, flaw)
		}
	}
	return nil
}

func sizeOf(batch []events.Stored) (size int) {
	for _, e := range batch {
		size += Size(e)
	}
	return size
}

// flawOf never quotes a payload, which may be confidential.
func invalidReason(e events.Stored) string {
	switch {
	case e.ID == uuid.Nil:
		// The client would mint an id for each attempt, so a retry could not be recognised.
		return "has no id"
	case !validName(e.Type, typeChar):
		return "has a type outside [a-z0-9._]"
	case !oneLineOfJSON(e.Metadata):
		return "has metadata that is not one line of valid JSON"
	case !oneLineOfJSON(e.Data):
		return "has data that is not one line of valid JSON"
	}
	return ""
}

func oneLineOfJSON(text []byte) bool {
	return bytes.IndexByte(text, '\n') < 0 && bytes.IndexByte(text, '\r') < 0 && jsontext.Value(text).IsValid()
}

func validStream(name string) bool {
	return len(name) > len(streamPrefix) && strings.HasPrefix(name, streamPrefix) && validName(name, streamChar)
}

func validName(name string, allowed func(rune) bool) bool {
	return name != "" && len(name) <= maxNameBytes &&
		!strings.ContainsFunc(name, func(r rune) bool { return !allowed(r) })
}

func typeChar(r rune) bool {
	return 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || r == '.' || r == '_'
}

func streamChar(r rune) bool {
	return typeChar(r) || 'A' <= r && r <= 'Z' || r == '-'
}
