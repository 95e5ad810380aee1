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
	place, err := c.api.Capacity.streams.tryAcquire(1)
	if err != nil {
		return Written{}, err
	}
	c.permits.request.release() // from here on it counts as a stream, not as a read
	c.permits.request = place

	session, err := sse.Upgrade(c.Writer, c.Request)
	if err != nil {
		return Written{}, err
	}
	c.Writer.Header().Set("Cache-Control", "no-cache")
	c.Writer.Header().Set("X-Accel-Buffering", "no")

	ctx, cancel := c.UntilDraining()
	defer cancel()
	messages := make(chan *sse.Message)
	go func() {
		defer close(messages)
		for id, payload := range source(ctx) {
			data, err := Marshal(payload)
			if err != nil {
				c.api.Logger.Error("a stream's message could not be encoded", "error", err)
				return
			}
			message := &sse.Message{ID: sse.ID(strconv.FormatInt(id, 10))}
			message.AppendData(string(data))
			select {
			case messages <- message:
			case <-ctx.Done():
				return
			}
		}
	}()

	send := func(message *sse.Message) bool {
		// A client that leaves a message unread is dropped. It can resume.
		c.writeBy(time.Now().Add(c.api.Capacity.pace.stall))
		defer c.writeBy(time.Time{})
		return session.Send(message) == nil && session.Flush() == nil
	}
	comment := &sse.Message{}
	comment.AppendComment("alive")
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	for open := session.Flush() == nil; open; {
		select {
		case message, more := <-messages:
			open = more && send(message)
		case <-ticker.C:
			kind := fault.KindOf(c.readmit())
			open = kind != fault.KindUnauthenticated && kind != fault.KindForbidden && send(comment)
		case <-ctx.Done():
			open = false
		}
	}
	return Written{}, nil
}
