package eventlog

import (
	"context"
	"fmt"
	"time"

	"github.com/EventStore/EventStore-Client-Go/v4/esdb"

	"github.com/custody/custody/events"
)

// Expected revisions that are not the revision of an event.
const (
	// NoStream is the revision of a stream that has no events.
	NoStream int64 = -1
	// AnyRevision appends whatever the stream holds.
	AnyRevision int64 = -2
)

const appendPatience = 10 * time.Second

// Appended says where the last event of an append landed.
type Appended struct {
	Revision int64
	Position Position
}

// Append adds all of batch to stream or none of it, provided that the stream's last
// event has the expected revision. It uses the ID, Type, Metadata and Data of each event.
//
// The store takes a batch whose ids it already holds after the expected revision for a
// repeat, and reports success without comparing payloads. So ids must be random.
//
// When the outcome is unknown, Append repeats the batch for up to ten seconds. With
// [AnyRevision] a repeat could land twice, so it returns [ErrUnavailable] at once.
func (l *Log) Append(ctx context.Context, stream string, expected int64, batch []events.Stored) (Appended, error) {
	if err := admit(stream, expected, batch); err != nil {
		return Appended{}, err
	}
	again := isTransient
	if expected == AnyRevision {
		again = hadNoEffect
	}
	options := esdb.AppendToStreamOptions{ExpectedRevision: wireExpectation(expected)}
	proposed := propose(batch)

	result, err := retry(ctx, l.conn, appendPatience, again,
		func(ctx context.Context, client *esdb.Client) (*esdb.WriteResult, error) {
			return client.AppendToStream(ctx, stream, options, proposed...)
		})
	switch {
	case hasCode(err, esdb.ErrorCodeWrongExpectedVersion):
		return Appended{}, fmt.Errorf("append to %s at %d: %w", stream, expected, ErrConflict)
	case err != nil:
		return Appended{}, fmt.Errorf("append to %s: %w", stream, unavailable(ctx, err))
	}

	appended := Appended{
		Revision: int64(result.NextExpectedVersion), // The store counts in signed integers.
		Position: Position{Commit: result.CommitPosition, Prepare: result.PreparePosition},
	}
	if appended.Position.IsZero() {
		return l.locate(ctx, stream, appended.Revision)
	}
	return appended, nil
}

// locate finds the position that the protocol allows a reply to leave out.
func (l *Log) locate(ctx context.Context, stream string, revision int64) (Appended, error) {
	for record, err := range l.Reader().Read(ctx, stream, revision, 1) {
		if err != nil {
			return Appended{}, err
		}
		return Appended{Revision: record.Revision, Position: record.Position}, nil
	}
	return Appended{}, fmt.Errorf("%w: %s lacks the acknowledged revision %d", ErrUnavailable, stream, revision)
}

func wireExpectation(expected int64) esdb.ExpectedRevision {
	switch {
	case expected >= 0:
		return esdb.Revision(uint64(expected))
	case expected == NoStream:
		return esdb.NoStream{}
	default:
		return esdb.Any{}
	}
}

// propose copies the payloads, because an abandoned attempt may still be sending
// them after Append has returned and the caller has reused its buffers.
func propose(batch []events.Stored) []esdb.EventData {
	buffer := make([]byte, 0, sizeOf(batch))
	keep := func(payload []byte) []byte {
		buffer = append(buffer, payload...)
		return buffer[len(buffer)-len(payload):]
	}
	proposed := make([]esdb.EventData, len(batch))
	for i, e := range batch {
		proposed[i] = esdb.EventData{
			EventID:     e.ID,
			EventType:   e.Type,
			ContentType: esdb.ContentTypeJson,
			Metadata:    keep(e.Metadata),
			Data:        keep(e.Data),
		}
	}
	return proposed
}
