package events

import (
	"strconv"

	"github.com/google/uuid"
)

// Stored is an event exactly as the log holds it, with nothing that depends on the store.
type Stored struct {
	Stream   string
	Revision int64
	ID       uuid.UUID
	Type     string
	Metadata []byte
	Data     []byte
}

// AppendLeaf appends the event's Merkle leaf to dst.
//
// The leaf is a fixed template concatenated around the stored bytes. It is never
// produced by a JSON encoder, because encoders rewrite escapes. The log admits only
// names that need no escaping and JSON without newlines, so a leaf is one line of JSON.
func (s Stored) AppendLeaf(dst []byte) []byte {
	dst = append(append(dst, `{"stream":"`...), s.Stream...)
	dst = strconv.AppendInt(append(dst, `","revision":`...), s.Revision, 10)
	dst = append(append(dst, `,"id":"`...), s.ID.String()...)
	dst = append(append(dst, `","type":"`...), s.Type...)
	dst = append(append(dst, `","metadata":`...), s.Metadata...)
	dst = append(append(dst, `,"data":`...), s.Data...)
	return append(dst, '}')
}
