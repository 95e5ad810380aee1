package events

import (
	"bytes"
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

// ParseLeaf undoes [Stored.AppendLeaf]. The event's metadata and data are parts of leaf.
func ParseLeaf(leaf []byte) (s Stored, ok bool) {
	// No separator can occur before its place: names need no escaping, and the metadata's values are strings.
	rest, ok := bytes.CutPrefix(leaf, []byte(`{"stream":"`))
	upTo := func(separator string) (field []byte) {
		var found bool
		field, rest, found = bytes.Cut(rest, []byte(separator))
		ok = ok && found
		return field
	}
	stream, revision, id, name := upTo(`","revision":`), upTo(`,"id":"`), upTo(`","type":"`), upTo(`","metadata":`)
	s = Stored{Stream: string(stream), Type: string(name), Metadata: upTo(`,"data":`)}
	var badRevision, badID error
	s.Revision, badRevision = strconv.ParseInt(string(revision), 10, 64)
	s.ID, badID = uuid.ParseBytes(id)
	data, closed := bytes.CutSuffix(rest, []byte("}"))
	s.Data = data
	return s, ok && closed && badRevision == nil && badID == nil
}
