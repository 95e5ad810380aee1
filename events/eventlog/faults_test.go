package eventlog_test

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/EventStore/EventStore-Client-Go/v4/protos/streams"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/custody/custody/events/embedded"
	"github.com/custody/custody/events/eventlog"
)

// onSend shows the server's replies to veto, whose error ends the call in place of the reply.
func onSend(veto func(ctx context.Context, reply any) error) embedded.Option {
	return embedded.WithInterceptor(func(server any, call grpc.ServerStream, _ *grpc.StreamServerInfo, next grpc.StreamHandler) error {
		return next(server, vetoed{call, veto})
	})
}

type vetoed struct {
	grpc.ServerStream
	veto func(context.Context, any) error
}

func (v vetoed) SendMsg(reply any) error {
	if err := v.veto(v.Context(), reply); err != nil {
		return err
	}
	return v.ServerStream.SendMsg(reply)
}

func isEvent(reply any) bool {
	read, ok := reply.(*streams.ReadResp)
	return ok && read.GetEvent() != nil
}

func TestLostReplies(t *testing.T) {
	t.Parallel()
	for _, code := range []codes.Code{codes.Aborted, codes.DeadlineExceeded, codes.Unavailable} {
		t.Run(code.String(), func(t *testing.T) {
			var toLose atomic.Int32
			s := openEmbedded(t, onSend(func(_ context.Context, reply any) error {
				if _, ok := reply.(*streams.AppendResp); ok && toLose.Add(-1) >= 0 {
					return status.Error(code, "the reply was lost")
				}
				return nil
			}))
			stream, batch := newStream(), batchOf(3)

			toLose.Store(2)
			if got, want := s.append(stream, eventlog.NoStream, batch[:2]), (eventlog.Appended{Revision: 1, Position: s.head()}); got != want {
				t.Errorf("appended %+v, want %+v", got, want)
			}
			toLose.Store(1)
			if _, err := s.Append(s.ctx, stream, eventlog.AnyRevision, batch[2:]); !errors.Is(err, eventlog.ErrUnavailable) {
				t.Errorf("at any revision: got %v, want unavailable", err)
			}
			s.holds(stream, batch)
		})
	}
}

func TestDroppedSubscriptionsLeaveNoGapAndNoRepeat(t *testing.T) {
	t.Parallel()
	var dropping atomic.Bool
	var sent atomic.Int32
	s := openEmbedded(t, onSend(func(_ context.Context, reply any) error {
		if dropping.Load() && isEvent(reply) && sent.Add(1)%7 == 0 {
			return status.Error(codes.Aborted, "the subscription was dropped")
		}
		return nil
	}))
	dropping.Store(true)
	stream := newStream()
	one := take(s.Follow(s.ctx, stream, eventlog.NoStream), 100)
	all := take(s.FollowAll(s.ctx, eventlog.Position{}), 100)
	for range 20 {
		s.append(stream, eventlog.AnyRevision, batchOf(5))
	}
	gotOne, gotAll := <-one, <-all

	dropping.Store(false)
	same(t, "the stream", gotOne, s.stream(stream))
	same(t, "the whole log", gotAll, s.stream(stream))
}

func TestAReadThatBreaksOffIsRepeated(t *testing.T) {
	t.Parallel()
	var sent atomic.Int32
	s := openEmbedded(t, onSend(func(_ context.Context, reply any) error {
		if isEvent(reply) && sent.Add(1) == 3 {
			return status.Error(codes.Unavailable, "the read broke off")
		}
		return nil
	}))
	stream, batch := newStream(), batchOf(5)
	s.append(stream, eventlog.NoStream, batch)
	s.holds(stream, batch)
}

func TestReadBackFetchesLittleUntilAskedForMore(t *testing.T) {
	t.Parallel()
	var sent atomic.Int32
	s := openEmbedded(t, onSend(func(_ context.Context, reply any) error {
		if isEvent(reply) {
			sent.Add(1)
		}
		return nil
	}))
	stream := newStream()
	s.append(stream, eventlog.NoStream, batchOf(100))
	for record, err := range s.ReadBack(s.ctx, stream) {
		check(t, err)
		if record.Revision == 97 {
			break
		}
	}
	if sent.Load() != 4 {
		t.Errorf("the server sent %d events, want 4", sent.Load())
	}
}

func TestEveryCallRequiresTheLeader(t *testing.T) {
	t.Parallel()
	s := openEmbedded(t, onSend(func(ctx context.Context, reply any) error {
		if !slices.Equal(metadata.ValueFromIncomingContext(ctx, "requires-leader"), []string{"true"}) {
			t.Errorf("a follower could have sent this %T", reply)
		}
		return nil
	}))
	s.append(newStream(), eventlog.NoStream, batchOf(1))
	s.head()
	<-take(s.FollowAll(s.ctx, eventlog.Position{}), 1)
}
