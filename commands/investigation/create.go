package investigation

import (
	"context"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// Create opens an investigation that the caller owns.
func (c *Commands) Create(ctx context.Context, by auth.Principal, title, description string) (Investigation, error) {
	return c.CreateWith(ctx, by, title, description, Edit{})
}

// CreateWith is [Commands.Create] with more fields, which the same append sets.
func (c *Commands) CreateWith(ctx context.Context, by auth.Principal, title, description string, more Edit) (Investigation, error) {
	users, err := c.usersAmong(ctx, by.Tenant, more.people())
	if err != nil {
		return Investigation{}, err
	}
	id := commands.NewID(ctx)
	return c.folds.Decide(ctx, by, events.InvestigationStream(id), func(i Investigation) ([]events.Event, error) {
		created, err := i.Create(by, id, title, description)
		if err != nil {
			return nil, err
		}
		opening := events.Recorded{Event: created[0]}
		opening.Tenant = by.Tenant
		updated, err := i.Evolve(opening).Update(by, more, users)
		return append(created, updated...), err
	})
}

// Create opens the investigation. The id of a deleted one is never used again.
func (i Investigation) Create(by auth.Principal, id, title, description string) (_ []events.Event, err error) {
	if err := by.Need(auth.InvestigationCreate); err != nil {
		return nil, err
	}
	if i.ID != "" {
		return nil, fault.Conflict("an investigation with this id exists already")
	}
	created := events.InvestigationCreated{InvestigationID: id, OwnerID: by.ID}
	if created.Title, err = readTitle(title); err != nil {
		return nil, err
	}
	if created.Description, err = readDescription(description); err != nil {
		return nil, err
	}
	return []events.Event{created}, nil
}
