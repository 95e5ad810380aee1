package embedded

import (
	"encoding/binary"
	"math"
	"strconv"

	"github.com/EventStore/EventStore-Client-Go/v4/protos/shared"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/streams"
	"github.com/google/uuid"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// The keys of an event's system metadata, and the only content type, which is therefore not stored.
const (
	keyType        = "type"
	keyContentType = "content-type"
	keyCreated     = "created"
	contentJSON    = "application/json"
)

// signed brings a number from the wire into the table's range, with room to add one.
func signed(n uint64) int64 {
	return int64(min(n, math.MaxInt64-1))
}

func unsigned(n int64) uint64 {
	return uint64(max(n, 0))
}

func decodeEvent(stream string, m *streams.AppendReq_ProposedMessage) (event, error) {
	id, err := decodeID(m.GetId())
	kind := m.GetMetadata()[keyType]
	switch {
	case err != nil:
		return event{}, status.Error(codes.InvalidArgument, "an event needs an id")
	case !storable(kind):
		return event{}, status.Errorf(codes.InvalidArgument, "invalid event type %.80q", kind)
	case m.GetMetadata()[keyContentType] != contentJSON:
		return event{}, unimplemented("content other than JSON")
	}
	return event{id: id, stream: stream, kind: kind, metadata: notNull(m.GetCustomMetadata()), data: notNull(m.GetData())}, nil
}

// notNull keeps an empty payload from being stored as NULL.
func notNull(payload []byte) []byte {
	if payload == nil {
		return []byte{}
	}
	return payload
}

// The halves of an id are bits, not numbers.
func decodeID(wire *shared.UUID) (id [16]byte, err error) {
	halves := wire.GetStructured()
	if halves == nil {
		return uuid.Parse(wire.GetString_())
	}
	binary.BigEndian.PutUint64(id[:8], uint64(halves.GetMostSignificantBits()))
	binary.BigEndian.PutUint64(id[8:], uint64(halves.GetLeastSignificantBits()))
	return id, nil
}

// The halves of an id are bits, not numbers.
func encodeID(id [16]byte, asText bool) *shared.UUID {
	if asText {
		return &shared.UUID{Value: &shared.UUID_String_{String_: uuid.UUID(id).String()}}
	}
	return &shared.UUID{Value: &shared.UUID_Structured_{Structured: &shared.UUID_Structured{
		MostSignificantBits:  int64(binary.BigEndian.Uint64(id[:8])),
		LeastSignificantBits: int64(binary.BigEndian.Uint64(id[8:])),
	}}}
}

func encodeEvent(e *event, textID bool) *streams.ReadResp {
	position := unsigned(e.position)
	return &streams.ReadResp{Content: &streams.ReadResp_Event{Event: &streams.ReadResp_ReadEvent{
		Position: &streams.ReadResp_ReadEvent_CommitPosition{CommitPosition: position},
		Event: &streams.ReadResp_ReadEvent_RecordedEvent{
			Id:               encodeID(e.id, textID),
			StreamIdentifier: &shared.StreamIdentifier{StreamName: []byte(e.stream)},
			StreamRevision:   unsigned(e.revision),
			CommitPosition:   position,
			PreparePosition:  position,
			CustomMetadata:   e.metadata,
			Data:             e.data,
			Metadata: map[string]string{
				keyType:        e.kind,
				keyContentType: contentJSON,
				// In ticks of 100 ns. The Go client exits the process if it cannot parse this.
				keyCreated: strconv.FormatInt(e.created.UnixNano()/100, 10),
			},
		},
	}}}
}
