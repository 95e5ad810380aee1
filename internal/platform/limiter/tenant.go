package limiter

import (
	"context"
	"sync"
	"time"
)

// PerTenant is a limiter that no one tenant can fill. Each may take its size, and has a queue of its own;
// all together may take a quarter more, which is therefore left when one has taken all that it can.
type PerTenant struct {
	all       *Limiter
	newTenant func() *Limiter
	// tenants holds a *Limiter for each that has called. Only admins make tenants, so it stays small.
	tenants sync.Map
}

// NewPerTenant takes what [New] does, for one tenant.
func NewPerTenant(size int64, maxWait time.Duration, limit, setting string) *PerTenant {
	return &PerTenant{
		all:       New(size+(size+3)/4, maxWait, limit, setting),
		newTenant: func() *Limiter { return New(size, maxWait, limit, setting) },
	}
}

// TryAcquire takes room for a tenant only if it is free now.
func (p *PerTenant) TryAcquire(tenant string, weight int64) (Permit, error) {
	return p.take(tenant, weight, (*Limiter).TryAcquire)
}

// Acquire is [PerTenant.TryAcquire] with a wait, which is one for both queues.
func (p *PerTenant) Acquire(ctx context.Context, tenant string, weight int64) (Permit, error) {
	ctx, cancel := context.WithTimeout(ctx, p.all.maxWait)
	defer cancel()
	return p.take(tenant, weight, func(l *Limiter, weight int64) (Permit, error) { return l.Acquire(ctx, weight) })
}

func (p *PerTenant) take(tenant string, weight int64, acquire func(*Limiter, int64) (Permit, error)) (Permit, error) {
	found, ok := p.tenants.Load(tenant)
	if !ok {
		found, _ = p.tenants.LoadOrStore(tenant, p.newTenant())
	}
	own, err := acquire(found.(*Limiter), weight)
	if err != nil {
		return Permit{}, err
	}
	permit, err := acquire(p.all, own.weight)
	if err != nil {
		own.Release()
		return Permit{}, err
	}
	permit.tenant = own.limiter
	return permit, nil
}
