package api

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/custody/custody/internal/platform/fault"
)

// queueLength is how many calls may wait at one gate. It is above what a busy
// client sends in parallel, and far enough below the bound on requests to leave room for others.
const queueLength = 128

// errBusy is the cause of every refusal for want of room.
var errBusy = errors.New("no room")

// gate bounds how much of one thing is in use at once. Callers wait their turn in order of arrival.
type gate struct {
	room     *semaphore.Weighted
	size     int64
	patience time.Duration
	waiting  atomic.Int32
	refusal  error
}

// newGate returns a gate whose refusal names the limit, as in "16 uploads", and the flag that sets it.
func newGate(size int64, patience time.Duration, limit, setting string) *gate {
	return &gate{
		room: semaphore.NewWeighted(size), size: size, patience: patience,
		refusal: fault.Unavailable(errBusy, "the server is at its limit of %s at once (%s); try again shortly", limit, setting),
	}
}

// pass is room taken at a gate. The zero value holds none.
type pass struct {
	gate   *gate
	weight int64
}

// try takes room only if it is free now. What outweighs the whole gate passes alone.
func (g *gate) try(weight int64) (pass, error) {
	if weight = min(weight, g.size); !g.room.TryAcquire(weight) {
		return pass{}, g.refusal
	}
	return pass{g, weight}, nil
}

// enter is try, with a wait that is bounded in time and in the length of the queue.
func (g *gate) enter(ctx context.Context, weight int64) (pass, error) {
	if p, err := g.try(weight); err == nil {
		return p, nil
	}
	defer g.waiting.Add(-1)
	if g.waiting.Add(1) > queueLength {
		return pass{}, g.refusal
	}
	ctx, cancel := context.WithTimeout(ctx, g.patience)
	defer cancel()
	if weight = min(weight, g.size); g.room.Acquire(ctx, weight) != nil {
		return pass{}, g.refusal
	}
	return pass{g, weight}, nil
}

// leave gives the room back. Doing so again is harmless.
func (p *pass) leave() {
	if p.gate != nil {
		p.gate.room.Release(p.weight)
		p.gate = nil
	}
}
