package pack

import (
	"bytes"
	"slices"

	"github.com/custody/custody/events"
)

// namedBlobs holds, by hash, the events that name a blob. An erasure takes its own out, and with the last the hash.
type namedBlobs map[string][]naming

type naming struct {
	class    events.BlobClass
	sequence int64
	erasable bool
}

// of returns the first naming of a blob under its most open class, or zero.
func (n namedBlobs) of(hash string) (most naming) {
	openness := []events.BlobClass{events.Secret, events.Log, events.Sample, events.Evidence}
	for i, next := range n[hash] {
		if i == 0 || slices.Index(openness, next.class) > slices.Index(openness, most.class) {
			most = next
		}
	}
	return most
}

// note takes an event that does not decode for one that names and erases nothing. It is still a leaf.
func (n namedBlobs) note(sequence int64, e events.Stored) {
	if e.Type == (events.ErasureMade{}).Type() {
		recorded, _ := events.Decode(e)
		erasure, _ := recorded.Event.(events.ErasureMade)
		n.erase(erasure)
	}
	if !bytes.Contains(e.Metadata, []byte(`"blobs":`)) {
		return
	}
	envelope, _ := events.DecodeEnvelope(e.Metadata)
	for _, blob := range envelope.Blobs {
		n[blob.Hash] = append(n[blob.Hash], naming{blob.Class, sequence, events.Erasable(e.Type, blob.Class)})
	}
}

// erase leaves named what no release erases, such as the body of an ingest, whatever the event says.
func (n namedBlobs) erase(e events.ErasureMade) {
	for _, hash := range e.Hashes {
		n[hash] = slices.DeleteFunc(n[hash], func(by naming) bool {
			return by.erasable && slices.Contains(e.NamedBy, by.sequence)
		})
		if len(n[hash]) == 0 {
			delete(n, hash)
		}
	}
}
