package eventlog

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"google.golang.org/grpc/metadata"
)

const (
	// maxAbandoned bounds the goroutines that an outage can strand inside the client.
	maxAbandoned = 4096
	// drainPatience is how long close waits for calls to leave the client.
	drainPatience = time.Second
)

var (
	errClosed  = errors.New("the log is closed")
	errBacklog = errors.New("too many calls are waiting for a connection")
)

// connection makes the client safe to share. Left alone, the client ignores contexts
// while it looks for a server, and panics if it is closed during a call.
type connection struct {
	client *esdb.Client
	logger *slog.Logger

	life context.Context
	end  context.CancelFunc

	mu        sync.Mutex // orders calls.Add before calls.Wait
	calls     sync.WaitGroup
	abandoned atomic.Int64
}

func connect(config *esdb.Configuration, logger *slog.Logger) (*connection, error) {
	// A client that runs out of attempts closes for good and strands its callers.
	config.MaxDiscoverAttempts = math.MaxInt
	config.NodePreference = esdb.NodePreferenceLeader
	// The client logs every cancelled call as an error.
	config.Logger = func(_ esdb.LogLevel, format string, args ...any) {
		if logger.Enabled(context.Background(), slog.LevelDebug) {
			logger.Debug("event store client", "said", fmt.Sprintf(format, args...))
		}
	}
	client, err := esdb.NewClient(config)
	if err != nil {
		return nil, fmt.Errorf("event store client: %w", err)
	}
	life, end := context.WithCancel(context.Background())
	return &connection{client: client, logger: logger, life: life, end: end}, nil
}

// call runs use on a goroutine of its own, and returns no later than ctx or the
// connection ends. As use may outlive the call, it must own all that it touches.
func call[T any](ctx context.Context, c *connection, use func(context.Context, *esdb.Client) (T, error)) (T, error) {
	var none T
	if err := c.enter(); err != nil {
		return none, err
	}
	// The client never sends this header itself, and without it a follower answers with stale state.
	ctx, cancel := context.WithCancelCause(metadata.AppendToOutgoingContext(ctx, "requires-leader", "true"))
	defer cancel(nil)
	defer context.AfterFunc(c.life, func() { cancel(errClosed) })()

	var (
		value T
		err   error
		done  = make(chan struct{})
	)
	go func() {
		defer c.calls.Done()
		stop := context.AfterFunc(ctx, func() { c.abandoned.Add(1) })
		value, err = use(ctx, c.client)
		if !stop() {
			c.abandoned.Add(-1)
		}
		close(done)
	}()
	select {
	case <-done:
		return value, err
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}

func (c *connection) enter() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.life.Err() != nil:
		return errClosed
	case c.abandoned.Load() >= maxAbandoned:
		return errBacklog
	}
	c.calls.Add(1)
	return nil
}

// close closes the client once the last call has left it. Nothing can interrupt the
// client's search for a server, so during an outage that happens in the background.
func (c *connection) close() {
	c.mu.Lock()
	c.end()
	c.mu.Unlock()

	closed := make(chan struct{})
	go func() {
		defer close(closed)
		c.calls.Wait()
		_ = c.client.Close() // It cannot fail.
	}()
	select {
	case <-closed:
	case <-time.After(drainPatience):
	}
}
