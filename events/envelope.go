package events

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

// Envelope says who caused an event, and when. The events of one append differ only in Last and Blobs.
type Envelope struct {
	// Time is the writer's clock, in whole microseconds.
	Time   time.Time
	Actor  Actor
	Tenant string
	// CorrelationID is shared by everything that follows from one request.
	CorrelationID string
	// CausationID is the id of the event that asked for this one, if any did.
	CausationID string
	// Last marks the final event of an append. Readers never stop between two events of one.
	Last  bool
	Blobs []Blob
}

// Actor is the authenticated cause of an event: a user, a key or the system.
type Actor struct {
	Kind string `json:"kind"`
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Blob names content in the blob store by its SHA-256.
type Blob struct {
	Class BlobClass
	Hash  string
}

// named drops the blobs that an event does not have.
func named(blobs ...Blob) []Blob {
	return slices.DeleteFunc(blobs, func(b Blob) bool { return b.Hash == "" })
}

// BlobClass decides who may be given a blob.
type BlobClass string

// The classes of blob.
const (
	Evidence BlobClass = "evidence"
	Sample   BlobClass = "sample"
	Secret   BlobClass = "secret"
	// Log is for log records and their filters, which backups hold and audit packs leave out.
	Log BlobClass = "log"
)

const timeLayout = "2006-01-02T15:04:05.000000Z"

// metadata is the stored envelope: an object of strings, which every EventStoreDB client and tool can read.
type metadata struct {
	Time          string `json:"time"`
	ActorKind     string `json:"actor_kind"`
	ActorID       string `json:"actor_id"`
	ActorName     string `json:"actor_name"`
	Tenant        string `json:"tenant"`
	CorrelationID string `json:"correlation_id"`
	CausationID   string `json:"causation_id,omitempty"`
	Last          string `json:"last,omitempty"`
	Blobs         string `json:"blobs,omitempty"`
}

func (e Envelope) marshal() ([]byte, error) {
	blobs := make([]string, len(e.Blobs))
	for i, blob := range e.Blobs {
		blobs[i] = string(blob.Class) + ":" + blob.Hash
	}
	m := metadata{
		Time:      e.Time.UTC().Format(timeLayout),
		ActorKind: e.Actor.Kind, ActorID: e.Actor.ID, ActorName: e.Actor.Name,
		Tenant: e.Tenant, CorrelationID: e.CorrelationID, CausationID: e.CausationID,
		Blobs: strings.Join(blobs, ","),
	}
	if e.Last {
		m.Last = "true"
	}
	return json.Marshal(m)
}

// DecodeEnvelope reads an event's metadata, whatever the event's type.
func DecodeEnvelope(stored []byte) (Envelope, error) {
	var m metadata
	if err := json.Unmarshal(stored, &m); err != nil {
		return Envelope{}, fmt.Errorf("decode the envelope: %w", err)
	}
	at, err := time.Parse(time.RFC3339Nano, m.Time)
	if err != nil {
		return Envelope{}, fmt.Errorf("decode the envelope's time: %w", err)
	}
	e := Envelope{
		Time:   at,
		Actor:  Actor{Kind: m.ActorKind, ID: m.ActorID, Name: m.ActorName},
		Tenant: m.Tenant, CorrelationID: m.CorrelationID, CausationID: m.CausationID,
		Last: m.Last == "true",
	}
	for named := range strings.SplitSeq(m.Blobs, ",") {
		if class, hash, ok := strings.Cut(named, ":"); ok {
			e.Blobs = append(e.Blobs, Blob{Class: BlobClass(class), Hash: hash})
		}
	}
	return e, nil
}
