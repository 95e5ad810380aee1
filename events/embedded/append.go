package embedded

import (
	"context"
	"errors"
	"io"

	"github.com/EventStore/EventStore-Client-Go/v4/protos/shared"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/streams"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// maxAppendBytes is EventStoreDB's default limit.
const maxAppendBytes = 1 << 20

const idsSQL = `
	SELECT array(SELECT id FROM custody_log.event WHERE stream = $1 AND revision > $2 ORDER BY revision LIMIT $3) = $4::uuid[]`

// Append implements [streams.StreamsServer].
func (s *service) Append(call streams.Streams_AppendServer) error {
	r, err := receive(call)
	if err != nil {
		return err
	}
	if err := s.writer.submit(call.Context(), r); err != nil {
		return postgresFailed(err)
	}
	if r.accepted {
		last := r.events[len(r.events)-1]
		return call.SendAndClose(success(last.revision, last.position))
	}

	repeat, err := s.isRepeat(call.Context(), r)
	switch {
	case err != nil:
		return postgresFailed(err)
	case repeat:
		return call.SendAndClose(success(r.expected+int64(len(r.events)), 0))
	default:
		return call.SendAndClose(conflict(r))
	}
}

// isRepeat reports whether the stream holds the request's ids just where it wanted them.
// Like EventStoreDB, it compares no payloads. Events never change, so it needs no lock.
func (s *service) isRepeat(ctx context.Context, r *request) (repeat bool, err error) {
	if r.found-int64(len(r.events)) < r.expected {
		return false, nil
	}
	ids := make([][16]byte, len(r.events))
	for i := range r.events {
		ids[i] = r.events[i].id
	}
	err = forEachRow(ctx, s.pool, idsSQL, []any{r.stream, r.expected, len(ids), ids}, []any{&repeat}, func() {})
	return repeat, err
}

func receive(call streams.Streams_AppendServer) (*request, error) {
	header, err := call.Recv()
	if err != nil {
		return nil, err
	}
	r, err := newRequest(header.GetOptions())
	if err != nil {
		return nil, err
	}
	for {
		message, err := call.Recv()
		switch {
		case errors.Is(err, io.EOF) && len(r.events) == 0:
			return nil, unimplemented("an append without events")
		case errors.Is(err, io.EOF):
			return r, nil
		case err != nil:
			return nil, err
		}
		e, err := decodeEvent(r.stream, message.GetProposedMessage())
		if err != nil {
			return nil, err
		}
		r.size += e.size()
		if r.size > maxAppendBytes {
			return nil, status.Errorf(codes.InvalidArgument, "an append may hold at most %d bytes", maxAppendBytes)
		}
		r.events = append(r.events, e)
	}
}

func newRequest(options *streams.AppendReq_Options) (*request, error) {
	stream, err := streamName(options.GetStreamIdentifier())
	if err != nil {
		return nil, err
	}
	switch expected := options.GetExpectedStreamRevision().(type) {
	case *streams.AppendReq_Options_Revision:
		return &request{stream: stream, expected: signed(expected.Revision)}, nil
	case *streams.AppendReq_Options_NoStream:
		return &request{stream: stream, expected: noStream}, nil
	case *streams.AppendReq_Options_Any:
		return &request{stream: stream, expected: anyRevision}, nil
	default:
		return nil, unimplemented("this kind of expected revision")
	}
}

// success leaves out a position of zero. The protocol allows that, so a client must cope with it.
func success(revision, position int64) *streams.AppendResp {
	reply := &streams.AppendResp_Success{
		CurrentRevisionOption: &streams.AppendResp_Success_CurrentRevision{CurrentRevision: unsigned(revision)},
		PositionOption:        &streams.AppendResp_Success_NoPosition{NoPosition: &shared.Empty{}},
	}
	if position != 0 {
		reply.PositionOption = &streams.AppendResp_Success_Position{Position: &streams.AppendResp_Position{
			CommitPosition:  unsigned(position),
			PreparePosition: unsigned(position),
		}}
	}
	return &streams.AppendResp{Result: &streams.AppendResp_Success_{Success: reply}}
}

func conflict(r *request) *streams.AppendResp {
	reply := &streams.AppendResp_WrongExpectedVersion{
		CurrentRevisionOption:  &streams.AppendResp_WrongExpectedVersion_CurrentRevision{CurrentRevision: unsigned(r.found)},
		ExpectedRevisionOption: &streams.AppendResp_WrongExpectedVersion_ExpectedRevision{ExpectedRevision: unsigned(r.expected)},
	}
	if r.found == noStream {
		reply.CurrentRevisionOption = &streams.AppendResp_WrongExpectedVersion_CurrentNoStream{CurrentNoStream: &shared.Empty{}}
	}
	if r.expected == noStream {
		reply.ExpectedRevisionOption = &streams.AppendResp_WrongExpectedVersion_ExpectedNoStream{ExpectedNoStream: &shared.Empty{}}
	}
	return &streams.AppendResp{Result: &streams.AppendResp_WrongExpectedVersion_{WrongExpectedVersion: reply}}
}
