package embedded

import (
	"context"
	"math"

	"github.com/EventStore/EventStore-Client-Go/v4/protos/shared"
	"github.com/EventStore/EventStore-Client-Go/v4/protos/streams"
	"github.com/google/uuid"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// The two ends, as places for a cursor to be past.
const (
	beforeStart int64 = -1
	afterEnd    int64 = math.MaxInt64
)

// Read implements [streams.StreamsServer]. The protocol makes a subscription a kind of read.
func (s *service) Read(request *streams.ReadReq, call streams.Streams_ReadServer) error {
	options := request.GetOptions()
	c, err := newCursor(options)
	if err != nil {
		return err
	}
	r := reading{
		service:    s,
		call:       call,
		cursor:     c,
		textIDs:    options.GetUuidOption().GetString_() != nil,
		subscribed: options.GetSubscription() != nil,
	}
	if r.subscribed {
		return r.subscribe(call.Context())
	}
	if position := signed(options.GetAll().GetPosition().GetCommitPosition()); position > 0 && !c.backwards {
		if err := s.checkPosition(call.Context(), position); err != nil {
			return err
		}
	}
	return r.read(call.Context(), signed(options.GetCount()))
}

// checkPosition refuses one at which there is no event, in the words of EventStoreDB.
func (s *service) checkPosition(ctx context.Context, position int64) error {
	var exists bool
	const existsSQL = `SELECT EXISTS (SELECT FROM custody_log.event WHERE position = $1)`
	if err := forEachRow(ctx, s.pool, existsSQL, []any{position}, []any{&exists}, func() {}); err != nil {
		return postgresFailed(err)
	}
	if !exists {
		return status.Error(codes.Unknown, "Unexpected ReadAllResult: InvalidPosition")
	}
	return nil
}

// newCursor follows EventStoreDB in what a starting place means. A subscription excludes it.
// A read includes it, except backwards through the whole log.
func newCursor(options *streams.ReadReq_Options) (c cursor, err error) {
	c = cursor{backwards: options.GetReadDirection() == streams.ReadReq_Options_Backwards, past: beforeStart}
	subscribing := options.GetSubscription() != nil
	stream, all := options.GetStream(), options.GetAll()
	switch {
	case options.GetFilter() != nil, options.GetResolveLinks():
		return c, unimplemented("filters and links")
	case subscribing && c.backwards:
		return c, status.Error(codes.InvalidArgument, "a subscription goes forwards")
	case all == nil:
		if c.stream, err = streamName(stream.GetStreamIdentifier()); err != nil {
			return c, err
		}
	}

	place := signed(max(stream.GetRevision(), all.GetPosition().GetCommitPosition()))
	switch {
	case stream.GetEnd() != nil, all.GetEnd() != nil:
		c.past = afterEnd
	case subscribing && (stream.GetStart() != nil || all.GetStart() != nil):
		c.past = beforeStart
	case subscribing, c.backwards && all != nil:
		c.past = place
	case c.backwards:
		c.past = place + 1
	default:
		c.past = place - 1
	}
	return c, nil
}

// reading is one call to Read.
type reading struct {
	*service
	call       streams.Streams_ReadServer
	cursor     cursor
	textIDs    bool
	subscribed bool
}

func (r *reading) read(ctx context.Context, count int64) error {
	wholeStream := r.cursor.past == beforeStart && !r.cursor.backwards || r.cursor.past == afterEnd && r.cursor.backwards
	sent, err := r.send(ctx, count)
	if err != nil || sent > 0 || count == 0 || r.cursor.stream == allStreams {
		return err
	}
	if !wholeStream {
		if last, err := r.last(ctx); err != nil || last != beforeStart {
			return err
		}
	}
	return r.call.Send(&streams.ReadResp{Content: &streams.ReadResp_StreamNotFound_{
		StreamNotFound: &streams.ReadResp_StreamNotFound{
			StreamIdentifier: &shared.StreamIdentifier{StreamName: []byte(r.cursor.stream)},
		},
	}})
}

func (r *reading) subscribe(ctx context.Context) (err error) {
	// Watching starts before the first query, so no append can fall between the two.
	grown, stop := r.hub.watch(r.cursor.stream)
	defer stop()
	if r.cursor.past == afterEnd {
		if r.cursor.past, err = r.last(ctx); err != nil {
			return err
		}
	}
	// The client takes any other first message for a failure.
	if err := r.call.Send(&streams.ReadResp{Content: &streams.ReadResp_Confirmation{
		Confirmation: &streams.ReadResp_SubscriptionConfirmation{SubscriptionId: uuid.NewString()},
	}}); err != nil {
		return err
	}
	for {
		if _, err := r.send(ctx, math.MaxInt64); err != nil {
			return err
		}
		select {
		case <-grown:
		case <-ctx.Done():
			return status.FromContextError(ctx.Err()).Err()
		}
	}
}

// send sends events until it has sent count or there are no more.
func (r *reading) send(ctx context.Context, count int64) (sent int64, err error) {
	for more := true; more && sent < count; {
		var events []event
		if events, more, err = r.next(ctx, count-sent); err != nil {
			return sent, postgresFailed(err)
		}
		for i := range events {
			if err := r.call.Send(encodeEvent(&events[i], r.textIDs)); err != nil {
				return sent, err
			}
		}
		sent += int64(len(events))
	}
	return sent, nil
}

// next prefers memory to Postgres only for a subscription, which is woken again for
// what another process has appended. A read has to see that now.
func (r *reading) next(ctx context.Context, limit int64) (events []event, more bool, err error) {
	if r.subscribed && r.cursor.stream == allStreams {
		if events, ok := r.hub.recent(r.cursor.past); ok {
			if len(events) > 0 {
				r.cursor.past = events[len(events)-1].position
			}
			return events, len(events) > 0, nil
		}
	}
	return r.cursor.next(ctx, r.pool, limit)
}

// last returns the place of the last event that the cursor could reach, or beforeStart.
func (r *reading) last(ctx context.Context) (int64, error) {
	back := cursor{stream: r.cursor.stream, backwards: true, past: afterEnd}
	events, _, err := back.next(ctx, r.pool, 1)
	switch {
	case err != nil:
		return 0, postgresFailed(err)
	case len(events) == 0:
		return beforeStart, nil
	}
	return back.past, nil
}
