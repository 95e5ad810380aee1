// Package scenario keeps the lists of techniques that can be run: by hand, from intelligence, and for probes.
package scenario

import (
	"context"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// The statuses of a scenario.
const (
	Active   = "active"
	Archived = "archived"
)

// Scenario is the fold of one scenario's stream.
type Scenario struct {
	events.ScenarioUpdated
	// hasFeed is set once the stream has a feed, which may have given no scenario.
	hasFeed bool
	updates int
}

// Evolve implements [commands.State].
func (s Scenario) Evolve(e events.Recorded) Scenario {
	switch d := e.Event.(type) {
	case events.FeedIngested:
		s.hasFeed = true
	case events.ScenarioCreated:
		s.ScenarioUpdated = events.ScenarioUpdated{
			ScenarioID: d.ScenarioID, Name: d.Name, Description: d.Description, TechniqueIDs: d.TechniqueIDs, Status: Active,
		}
	case events.ScenarioUpdated:
		s.ScenarioUpdated = d
		s.updates++
	}
	return s
}

func (s Scenario) exists() error {
	if s.ScenarioID == "" {
		return fault.NotFound("no such scenario")
	}
	return nil
}

// Commands changes scenarios.
type Commands struct{ folds *commands.Folds[Scenario] }

// New returns the commands over a store.
func New(store *commands.Store) *Commands {
	return &Commands{folds: commands.NewFolds[Scenario](store)}
}

// Runnable returns a scenario that may be run.
func (c *Commands) Runnable(ctx context.Context, id string) (Scenario, error) {
	s, err := c.folds.Load(ctx, events.ScenarioStream(id))
	switch {
	case err != nil:
		return s, err
	case s.Status == Archived:
		return s, fault.Conflict("the scenario is archived; make it active again to run it")
	}
	return s, s.exists()
}

// createIfAbsent appends a stream's first events, unless it has some, and reports whether it did.
func (c *Commands) createIfAbsent(ctx context.Context, by auth.Principal, id string, first ...events.Event) (made bool, err error) {
	_, err = c.folds.Decide(ctx, by, events.ScenarioStream(id), func(s Scenario) ([]events.Event, error) {
		made = !s.hasFeed && s.ScenarioID == ""
		if !made {
			return nil, nil
		}
		return first, nil
	})
	return made && err == nil, err
}
