// Package alert keeps a tenant's queue of alerts: at most one open alert for a value, a rule or a sample, to which no finding is added twice.
//
// All of a tenant's alerts are one stream, which grows for ever, so no process holds its fold. A decision reads only the
// part that it needs from the projector's fold, with the revision that this is at, and appends at that revision.
// As with a cached fold, the append proves that what was read was current.
package alert

import (
	"context"
	"errors"
	"sync"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/detection/queue"
	"github.com/custody/custody/internal/platform/fault"
)

const maxConflicts = 50

// Queues reads a part of a tenant's queue, as it is after all that has been acknowledged.
type Queues interface {
	AlertQueue(ctx context.Context, tenant string, part queue.Part) (queue.State, error)
}

// Commands are the verbs of the queue.
type Commands struct {
	store   *commands.Store
	queues  Queues
	perHour int
	// turns has a channel for each tenant, which lines up this process's commands. They would otherwise only conflict.
	turns sync.Map
}

// New returns the commands over a store. A tenant gets at most perHour new alerts in any hour.
func New(store *commands.Store, queues Queues, perHour int) *Commands {
	return &Commands{store: store, queues: queues, perHour: perHour}
}

// decide appends what the decision returns for a part of the queue. The decision may run several times.
func (c *Commands) decide(
	ctx context.Context, by auth.Principal, part queue.Part, decision func(queue.State) ([]events.Event, error),
) error {
	held, _ := c.turns.LoadOrStore(by.Tenant, make(chan struct{}, 1))
	turn := held.(chan struct{})
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for range maxConflicts {
		state, err := c.queues.AlertQueue(ctx, by.Tenant, part)
		if err != nil {
			return err
		}
		batch, err := decision(state)
		if err != nil || len(batch) == 0 {
			return err
		}
		_, err = c.store.Append(ctx, by, events.AlertsStream(by.Tenant), state.Revision, batch...)
		if !errors.Is(err, eventlog.ErrConflict) {
			return err
		}
	}
	return fault.Unavailable(nil, "too many others are changing the alerts at once")
}
