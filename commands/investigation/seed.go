package investigation

import (
	"context"
	"maps"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// Seed gives an investigation more seeds. The event is also the request to link what they match.
func (c *Commands) Seed(ctx context.Context, by auth.Principal, target Target, jobID string, seeds []events.Seed) error {
	return c.change(ctx, by, target, func(i Investigation) ([]events.Event, error) { return i.seed(by, jobID, seeds) })
}

// seed takes one that it has already, so that its matches and their neighbours are looked for again.
func (i Investigation) seed(by auth.Principal, jobID string, seeds []events.Seed) ([]events.Event, error) {
	if err := i.MayUpdate(by); err != nil {
		return nil, err
	}
	if len(i.seeded(seeds).seeds) > maxSeedsInAll {
		return nil, fault.Conflict("an investigation holds at most %d seeds, and this one has %d", maxSeedsInAll, len(i.seeds))
	}
	return []events.Event{events.InvestigationSeeded{InvestigationID: i.ID, JobID: jobID, Seeds: seeds}}, nil
}

// seeded adds seeds, and forgets that any of their nodes was unfiled.
func (i Investigation) seeded(seeds []events.Seed) Investigation {
	all := make(map[string]bool, len(i.seeds)+len(seeds))
	maps.Copy(all, i.seeds)
	i.seeds, i.decisions = all, maps.Clone(i.decisions)
	for _, seed := range seeds {
		i.seeds[seed.NodeID] = true
		if i.decisions[seed.NodeID] == "" {
			delete(i.decisions, seed.NodeID)
		}
	}
	return i
}
