package api

import (
	"context"
	"iter"
	"strconv"
	"time"

	"github.com/tmaxmax/go-sse"

	"github.com/custody/custody/internal/platform/fault"
)

const heartbeat = 15 * time.Second

// Stream answers with Server-Sent Events: each message is an id and its JSON, with no event name.
//
// Every client has its own source and its own goroutine, so a slow one delays no one. The stream
// ends with the source, when the server drains, or at the first heartbeat after the credential has ended.
func Stream[T any](c *Call, source func(context.Context) iter.Seq2[int64, T]) (Written, error) {
	return StreamBatches(c, func(ctx context.Context) iter.Seq[[]Message] {
		return func(yield func([]Message) bool) {
			for id, payload := range source(ctx) {
				if !yield([]Message{{id, payload}}) {
					return
				}
			}
		}
	})
}

// Message is one message of a stream. One without a payload only tells the client where to resume.
type Message struct {
	ID      int64
	Payload any
}

// StreamBatches is [Stream] for messages that come several at a time. Each batch is flushed once.
func StreamBatches(c *Call, source func(context.Context) iter.Seq[[]Message]) (Written, error) {
	place, err := c.api.Capacity.streams.TryAcquire(1)
	if err != nil {
		return Written{}, err
	}
	c.permits.request.Release() // from here on it counts as a stream, not as a read
	c.permits.request = place

	session, err := sse.Upgrade(c.Writer, c.Request)
	if err != nil {
		return Written{}, err
	}
	c.Writer.Header().Set("Cache-Control", "no-cache")
	c.Writer.Header().Set("X-Accel-Buffering", "no")

	ctx, cancel := c.UntilDraining()
	defer cancel()
	messages := make(chan []*sse.Message)
	go func() {
		defer close(messages)
		for batch := range source(ctx) {
			encoded, err := encodeBatch(batch)
			if err != nil {
				c.api.Logger.Error("a stream's message could not be encoded", "error", err)
				return
			}
			select {
			case messages <- encoded:
			case <-ctx.Done():
				return
			}
		}
	}()

	send := func(batch ...*sse.Message) bool {
		// A client that leaves a message unread is dropped. It can resume.
		c.writeBy(time.Now().Add(c.api.Capacity.pace.stall))
		defer c.writeBy(time.Time{})
		for _, message := range batch {
			if session.Send(message) != nil {
				return false
			}
		}
		return session.Flush() == nil
	}
	comment := &sse.Message{}
	comment.AppendComment("alive")
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	for open := session.Flush() == nil; open; {
		select {
		case batch, more := <-messages:
			open = more && send(batch...)
		case <-ticker.C:
			_, err := c.Readmit()
			kind := fault.KindOf(err)
			open = kind != fault.KindUnauthenticated && kind != fault.KindForbidden && send(comment)
		case <-ctx.Done():
			open = false
		}
	}
	return Written{}, nil
}

func encodeBatch(batch []Message) ([]*sse.Message, error) {
	encoded := make([]*sse.Message, len(batch))
	for i, message := range batch {
		encoded[i] = &sse.Message{ID: sse.ID(strconv.FormatInt(message.ID, 10))}
		if message.Payload == nil {
			continue
		}
		data, err := Marshal(message.Payload)
		if err != nil {
			return nil, err
		}
		encoded[i].AppendData(string(data))
	}
	return encoded, nil
}
