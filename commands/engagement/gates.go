package engagement

import (
	"context"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
)

// lastGates is the fold of the gates' stream. It is empty until a process has started.
type lastGates struct{ events.Event }

// Evolve implements [commands.State].
func (lastGates) Evolve(e events.Recorded) lastGates { return lastGates{e.Event} }

// RecordGates puts this process's settings in the history, unless they are those of the last one that started.
func (c *Commands) RecordGates(ctx context.Context, killKeyRequired bool) error {
	own := events.GatesSet{Flag: c.Gates.Flag, Unlock: c.Gates.Unlock, KillKeyRequired: killKeyRequired}
	decide := func(last lastGates) ([]events.Event, error) {
		if last.Event == own {
			return nil, nil
		}
		return []events.Event{own}, nil
	}
	_, err := commands.NewFolds[lastGates](c.store).Decide(ctx, auth.System(auth.DefaultTenant), events.GatesStream, decide)
	return err
}
