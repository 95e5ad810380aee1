package scenario

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/internal/platform/etag"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/attack"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/redteam/emulate"
)

const (
	maxName        = 500
	maxDescription = 10_000
)

// Edit is what a caller sets of a scenario. What is nil stays.
type Edit struct {
	Name, Description *string
	TechniqueIDs      *[]string
	Status            *string
}

// Create adds a scenario to the built-in feed.
func (c *Commands) Create(ctx context.Context, by auth.Principal, edit Edit) (id string, err error) {
	edit.Name, edit.TechniqueIDs, edit.Status = cmp.Or(edit.Name, new("")), cmp.Or(edit.TechniqueIDs, new([]string)), nil
	s, err := edit.apply(events.ScenarioUpdated{ScenarioID: commands.NewID(ctx)})
	if err != nil {
		return "", err
	}
	_, err = c.createIfAbsent(ctx, by, s.ScenarioID, events.ScenarioCreated{
		ScenarioID: s.ScenarioID, FeedID: builtInFeed(), Name: s.Name, Description: s.Description, TechniqueIDs: s.TechniqueIDs,
	})
	return s.ScenarioID, err
}

// Update changes a scenario. Runs that were queued before keep what it was.
func (c *Commands) Update(ctx context.Context, by auth.Principal, id string, edit Edit) error {
	_, err := c.folds.Decide(ctx, by, events.ScenarioStream(id), func(s Scenario) ([]events.Event, error) {
		if err := cmp.Or(s.exists(), etag.Check(ctx, "scenario", etag.Of(s.updates))); err != nil {
			return nil, err
		}
		changed, err := edit.apply(s.ScenarioUpdated)
		if err != nil || reflect.DeepEqual(changed, s.ScenarioUpdated) {
			return nil, err
		}
		return []events.Event{changed}, nil
	})
	return err
}

func (e Edit) apply(s events.ScenarioUpdated) (events.ScenarioUpdated, error) {
	var errs [4]error
	if e.Name != nil {
		s.Name, errs[0] = input.Required("name", *e.Name, maxName)
	}
	if e.Description != nil {
		s.Description, errs[1] = input.Bounded("description", *e.Description, maxDescription)
	}
	if e.TechniqueIDs != nil {
		s.TechniqueIDs, errs[2] = readTechniques(*e.TechniqueIDs)
	}
	if e.Status != nil {
		s.Status, errs[3] = input.Enum("status", *e.Status, Active, Archived)
	}
	return s, cmp.Or(errs[:]...)
}

// readTechniques keeps the caller's order, and the first of a repeat.
func readTechniques(texts []string) (ids []string, err error) {
	if len(texts) == 0 {
		return nil, fault.Invalid("technique_ids must name at least one technique of the catalogue")
	}
	for i, text := range texts {
		id, ok := attack.ParseID(text)
		if !ok {
			return nil, fault.Invalid("technique_ids.%d must be a technique id such as T1082 or T1059.004", i)
		}
		if _, ok := emulate.Find(id); !ok {
			return nil, fault.Invalid("technique_ids.%d: %s is not in the catalogue of techniques that can be emulated", i, id)
		}
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids, nil
}
