package eventlog

import (
	"context"
	"iter"

	"github.com/EventStore/EventStore-Client-Go/v4/esdb"

	"github.com/custody/custody/events"
)

// followAhead is how many events are decoded ahead of the caller.
const followAhead = 32

// Follow yields the events of a stream after the given revision, then each new one as
// it lands. Pass [NoStream] to start with the first. The stream need not exist yet.
//
// It outlasts any outage with no gap and no repeat, and ends only with ctx or [Log.Close].
func (r *Reader) Follow(ctx context.Context, stream string, after int64) iter.Seq[Record] {
	if !validStream(stream) {
		return func(func(Record) bool) {
			select {
			case <-ctx.Done():
			case <-r.conn.life.Done():
			}
		}
	}
	return r.follow(ctx, source{
		name:  stream,
		after: Record{Stored: events.Stored{Revision: after}},
		subscribe: func(ctx context.Context, client *esdb.Client, last Record) (*esdb.Subscription, error) {
			return client.SubscribeToStream(ctx, stream, esdb.SubscribeToStreamOptions{From: wireRevision(last.Revision)})
		},
		follows: func(next, last Record) bool { return next.Revision > last.Revision },
	})
}

// FollowAll is [Reader.Follow] for the whole log. Pass the zero position to start with the first event.
func (r *Reader) FollowAll(ctx context.Context, after Position) iter.Seq[Record] {
	return r.follow(ctx, source{
		name:  "$all",
		after: Record{Position: after},
		subscribe: func(ctx context.Context, client *esdb.Client, last Record) (*esdb.Subscription, error) {
			return client.SubscribeToAll(ctx, esdb.SubscribeToAllOptions{From: last.Position.wire()})
		},
		follows: func(next, last Record) bool { return next.Position.Compare(last.Position) > 0 },
	})
}

// source is what differs between following a stream and following the whole log.
type source struct {
	name      string
	after     Record
	subscribe func(ctx context.Context, client *esdb.Client, last Record) (*esdb.Subscription, error)
	follows   func(next, last Record) bool
}

func (r *Reader) follow(ctx context.Context, from source) iter.Seq[Record] {
	return func(yield func(Record) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(r.conn.life, cancel)()

		f := follower{source: from, last: from.after, records: make(chan Record, followAhead)}
		go f.run(ctx, r.conn)
		for ctx.Err() == nil {
			select {
			case record := <-f.records:
				if !yield(record) {
					return
				}
			case <-ctx.Done():
			}
		}
	}
}

// follower feeds records from one subscription after another.
type follower struct {
	source
	last    Record
	records chan Record
}

func (f *follower) run(ctx context.Context, conn *connection) {
	var pause backoff
	for warned := false; ; {
		progressed, err := call(ctx, conn, f.relay)
		if ctx.Err() != nil || conn.life.Err() != nil {
			return
		}
		if progressed {
			pause, warned = backoff{}, false
		}
		// One drop is routine. Trouble that lasts is worth one line, not one for each attempt.
		if pause.pause == longestPause && !warned {
			conn.logger.Warn("a subscription to the event store keeps failing", "stream", f.name, "error", err)
			warned = true
		}
		if !pause.wait(ctx) {
			return
		}
	}
}

// relay passes on the events of one subscription until it drops, and reports whether there were any.
func (f *follower) relay(ctx context.Context, client *esdb.Client) (progressed bool, err error) {
	subscription, err := f.subscribe(ctx, client, f.last)
	if err != nil {
		return false, err
	}
	defer subscription.Close()
	for {
		message := subscription.Recv()
		if dropped := message.SubscriptionDropped; dropped != nil {
			return progressed, dropped.Error
		}
		if message.EventAppeared == nil {
			continue
		}
		record := recordOf(message.EventAppeared)
		if !f.follows(record, f.last) {
			continue
		}
		select {
		case f.records <- record:
			f.last, progressed = record, true
		case <-ctx.Done():
			return progressed, ctx.Err()
		}
	}
}
