package api

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/custody/custody/internal/platform/fault"
)

// queueLength is how many calls may wait at one limiter. It is above what a busy
// client sends in parallel, and far enough below the bound on requests to leave room for others.
const queueLength = 128

// errBusy is the cause of every refusal for want of room.
var errBusy = errors.New("no room")

// limiter bounds how much of one thing is in use at once. Callers wait their turn in order of arrival.
type limiter struct {
	slots   *semaphore.Weighted
	size    int64
	maxWait time.Duration
	waiting atomic.Int32
	refusal error
}

// newLimiter returns a limiter whose refusal names the limit, as in "16 uploads", and the flag that sets it.
func newLimiter(size int64, patience time.Duration, limit, setting string) *limiter {
	return &limiter{
		slots: semaphore.NewWeighted(size), size: size, maxWait: patience,
		refusal: fault.Unavailable(errBusy, "the server is at its limit of %s at once (%s); try again shortly", limit, setting),
	}
}

// permit is room taken at a limiter. The zero value holds none.
type permit struct {
	limiter *limiter
	weight  int64
}

// tryAcquire takes room only if it is free now. What outweighs the whole limiter passes alone.
func (g *limiter) tryAcquire(weight int64) (permit, error) {
	weight = min(weight, g.size)
	if !g.slots.TryAcquire(weight) {
		return permit{}, g.refusal
	}
	return permit{g, weight}, nil
}

// acquire is tryAcquire, with a wait that is bounded in time and in the length of the queue.
func (g *limiter) acquire(ctx context.Context, weight int64) (permit, error) {
	if p, err := g.tryAcquire(weight); err == nil {
		return p, nil
	}
	defer g.waiting.Add(-1)
	if g.waiting.Add(1) > queueLength {
		return permit{}, g.refusal
	}
	ctx, cancel := context.WithTimeout(ctx, g.maxWait)
	defer cancel()
	weight = min(weight, g.size)
	if g.slots.Acquire(ctx, weight) != nil {
		return permit{}, g.refusal
	}
	return permit{g, weight}, nil
}

// release gives the room back. Doing so again is harmless.
func (p *permit) release() {
	if p.limiter != nil {
		p.limiter.slots.Release(p.weight)
		p.limiter = nil
	}
}
