// Package events defines every fact that Custody records, and the form it is stored in.
//
// The stored format is for ever. A type may gain an optional field; any other change
// is a new version beside the old one, which then implements [Upcaster]. Each type has
// a golden file in testdata. The package imports nothing of ours, so that no refactor
// elsewhere can change stored JSON.
package events

import (
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
)

// StreamPrefix starts the name of every stream of ours, so that an EventStoreDB can be shared.
const StreamPrefix = "custody."

// Event is one fact.
type Event interface {
	// Type is the stored name, with its version: "investigation.created.v1".
	Type() string
	// Subjects are the ids of whatever the event concerns. Empty ones are ignored.
	Subjects() []string
}

// BlobNamer is an event that refers to blobs. The envelope lists them, so that
// a backup or an audit pack can be made without knowing the event's type.
type BlobNamer interface{ Blobs() []Blob }

// Upcaster is an old version of an event. Readers only ever see what it upcasts to.
type Upcaster interface{ Upcast() Event }

// Confidential is an event with a part that only the installation's own auditors may see.
type Confidential interface{ Redacted() Event }

// Recorded is a stored event with its envelope and data decoded.
type Recorded struct {
	Stored
	Envelope
	Event Event
}

// Encode turns the events of one append into their stored form, each with a new random id.
//
// Ids are never derived: the store takes equal ids for success without comparing
// payloads, so derived ids would let two workers win one claim.
func Encode(envelope Envelope, batch []Event) ([]Stored, error) {
	envelope.Last, envelope.Blobs = false, nil
	shared, err := envelope.marshal()
	if err != nil {
		return nil, err
	}
	stored := make([]Stored, len(batch))
	for i, event := range batch {
		data, err := Marshal(event)
		if err != nil {
			return nil, err
		}
		own, metadata := envelope, shared
		own.Last = i == len(batch)-1
		if namer, ok := event.(BlobNamer); ok {
			own.Blobs = namer.Blobs()
		}
		if own.Last || len(own.Blobs) > 0 {
			if metadata, err = own.marshal(); err != nil {
				return nil, err
			}
		}
		stored[i] = Stored{ID: uuid.New(), Type: event.Type(), Metadata: metadata, Data: data}
	}
	return stored, nil
}

// Marshal returns an event's data. Foreign JSON inside it keeps its escapes.
func Marshal(event Event) ([]byte, error) {
	data, err := json.Marshal(event, json.Deterministic(true), jsontext.PreserveRawStrings(true))
	if err != nil {
		return nil, fmt.Errorf("encode %s: %w", event.Type(), err)
	}
	return data, nil
}

// Decode reads a stored event. The error is an [*UnknownTypeError] if a newer release wrote it.
// When only the data is at fault, the envelope is still returned.
func Decode(stored Stored) (Recorded, error) {
	recorded := Recorded{Stored: stored}
	var err error
	if recorded.Envelope, err = DecodeEnvelope(stored.Metadata); err != nil {
		return recorded, fmt.Errorf("event %d of %s: %w", stored.Revision, stored.Stream, err)
	}
	if recorded.Event, err = decodeData(stored.Type, stored.Data); err != nil {
		return recorded, fmt.Errorf("event %d of %s: %w", stored.Revision, stored.Stream, err)
	}
	return recorded, nil
}
