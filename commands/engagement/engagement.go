// Package engagement holds the three gates and the kill switch.
//
// A run is queued, is started and takes each step by an append to one stream, at the revision at
// which the gates were checked. A kill is appended to that stream at any revision, so it cannot lose
// a race, and no step can follow it in the log. Nothing here reads a read model.
package engagement

import (
	"context"
	"sync/atomic"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/notify"
)

// Gates are the two that the operator opens when starting a process.
type Gates struct{ Flag, Unlock bool }

func (g Gates) open() error {
	switch {
	case !g.Flag:
		return fault.Forbidden("gate 1 is shut: the server was started without --redteam-phase2")
	case !g.Unlock:
		return fault.Forbidden("gate 2 is shut: REDTEAM_PHASE2_UNLOCK is not set")
	}
	return nil
}

// Commands changes the engagement.
type Commands struct {
	Gates Gates

	store *commands.Store
	folds *commands.Folds[Engagement]
	// watched is the state as [Commands.Watch] has heard it, which may be a moment old.
	watched atomic.Pointer[Engagement]
	changed notify.Beacon
}

// New returns the commands over a store.
func New(store *commands.Store, gates Gates) *Commands {
	c := &Commands{Gates: gates, store: store, folds: commands.NewFolds[Engagement](store)}
	c.watched.Store(&Engagement{})
	return c
}

// Load returns the present state.
func (c *Commands) Load(ctx context.Context) (Engagement, error) {
	return c.folds.Load(ctx, events.EngagementStream)
}

func (c *Commands) decide(
	ctx context.Context, by auth.Principal, decide func(Engagement) ([]events.Event, error),
) (Engagement, error) {
	return c.folds.Decide(ctx, by, events.EngagementStream, decide)
}

// Watch follows the stream until the context ends. It is how a step in flight learns of a kill in another process.
func (c *Commands) Watch(ctx context.Context) error {
	for record := range c.store.Log.Follow(ctx, events.EngagementStream, eventlog.NoStream) {
		e, err := events.Decode(record.Stored)
		if err != nil {
			return err
		}
		c.watched.Store(new(c.watched.Load().Evolve(e)))
		c.changed.Signal()
	}
	return nil
}
