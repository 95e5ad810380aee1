// Package limiter bounds how much of one thing is in use at once. A wait for room is bounded in time and in the length
// of its queue, and a refusal names the limit and its flag.
package limiter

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

// ErrBusy is the cause of every refusal for want of room.
var ErrBusy = errors.New("no room")

// Limiter is room that callers wait for in order of arrival.
type Limiter struct {
	slots   *semaphore.Weighted
	size    int64
	maxWait time.Duration
	waiting atomic.Int32
	refusal error
}

// New returns a limiter whose refusal names the limit, as in "16 uploads", and the flag that sets it.
func New(size int64, maxWait time.Duration, limit, setting string) *Limiter {
	return &Limiter{
		slots: semaphore.NewWeighted(size), size: size, maxWait: maxWait,
		refusal: fault.Unavailable(ErrBusy, "the server is at its limit of %s at once (%s); try again shortly", limit, setting),
	}
}

// Permit is room that was taken. The zero value holds none.
type Permit struct {
	// tenant is set beside limiter for room in a [PerTenant].
	limiter, tenant *Limiter
	weight          int64
}

// TryAcquire takes room only if it is free now. What outweighs the whole limiter passes alone.
func (l *Limiter) TryAcquire(weight int64) (Permit, error) {
	weight = min(weight, l.size)
	if !l.slots.TryAcquire(weight) {
		return Permit{}, l.refusal
	}
	return Permit{limiter: l, weight: weight}, nil
}

// Acquire is [Limiter.TryAcquire] with a wait.
func (l *Limiter) Acquire(ctx context.Context, weight int64) (Permit, error) {
	if p, err := l.TryAcquire(weight); err == nil {
		return p, nil
	}
	defer l.waiting.Add(-1)
	if l.waiting.Add(1) > queueLength {
		return Permit{}, l.refusal
	}
	ctx, cancel := context.WithTimeout(ctx, l.maxWait)
	defer cancel()
	weight = min(weight, l.size)
	if l.slots.Acquire(ctx, weight) != nil {
		return Permit{}, l.refusal
	}
	return Permit{limiter: l, weight: weight}, nil
}

// Release gives the room back. Doing so again is harmless.
func (p *Permit) Release() { p.Shrink(0) }

// Shrink gives back the room that it holds beyond a weight.
func (p *Permit) Shrink(weight int64) {
	spare := p.weight - weight
	if spare <= 0 {
		return
	}
	p.weight = weight
	p.limiter.slots.Release(spare)
	if p.tenant != nil {
		p.tenant.slots.Release(spare)
	}
}
