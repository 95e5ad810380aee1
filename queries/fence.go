package queries

import (
	"context"
	"sync"
	"time"

	"github.com/custody/custody/events/eventlog"
)

type arrivalKey struct{}

// Arrived marks a request that writes nothing, so that its queries need only see what was
// acknowledged before now and can share one look at the log's head.
func Arrived(ctx context.Context) context.Context {
	return context.WithValue(ctx, arrivalKey{}, time.Now())
}

// fence finds the position that a query must see. Only a head that was asked for after
// the query arrived will do, so queries that arrive during one call share the next one.
type fence struct {
	head func(context.Context) (eventlog.Position, error)

	mu sync.Mutex
	// latest may be under way. The call before it has ended.
	latest, previous *headCall
}

type headCall struct {
	started  time.Time
	done     chan struct{}
	position eventlog.Position
	err      error
}

func (f *fence) position(ctx context.Context) (eventlog.Position, error) {
	arrived, ok := ctx.Value(arrivalKey{}).(time.Time)
	if !ok {
		arrived = time.Now()
	}
	for {
		call := f.callAfter(ctx, arrived)
		select {
		case <-call.done:
			if call.started.After(arrived) {
				return call.position, call.err
			}
		case <-ctx.Done():
			return eventlog.Position{}, errNoLog(ctx.Err())
		}
	}
}

// callAfter returns a call that started after the arrival, or else the older one that is still under way.
func (f *fence) callAfter(ctx context.Context, arrived time.Time) *headCall {
	f.mu.Lock()
	defer f.mu.Unlock()
	if call := f.previous; call != nil && call.err == nil && call.started.After(arrived) {
		return call
	}
	if call := f.latest; call != nil {
		select {
		case <-call.done:
			if call.started.After(arrived) {
				return call
			}
		default:
			return call
		}
	}
	call := &headCall{started: time.Now(), done: make(chan struct{})}
	f.previous, f.latest = f.latest, call
	go func() {
		defer close(call.done)
		// Others share this call, so it must outlive the request that started it.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), fenceTimeout)
		defer cancel()
		call.position, call.err = f.head(ctx)
		if call.err != nil {
			call.err = errNoLog(call.err)
		}
	}()
	return call
}
