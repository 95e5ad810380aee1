package investigation

import (
	"context"

	"github.com/google/uuid"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// Create opens an investigation that the caller owns.
func (c *Commands) Create(ctx context.Context, by auth.Principal, title, description string) (Investigation, error) {
	id := uuid.NewString()
	return c.folds.Decide(ctx, by, events.InvestigationStream(id), func(i Investigation) ([]events.Event, error) {
		return i.Create(by, id, title, description)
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
