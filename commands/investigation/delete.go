package investigation

import (
	"context"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// Delete ends an investigation. Its objects stay in the workspace, and its history stays.
func (c *Commands) Delete(ctx context.Context, by auth.Principal, target Target) error {
	return c.change(ctx, by, target, func(i Investigation) ([]events.Event, error) { return i.Delete(by) })
}

// Delete writes the tombstone. Being a member is not enough.
func (i Investigation) Delete(by auth.Principal) ([]events.Event, error) {
	if err := i.existsFor(by); err != nil {
		return nil, err
	}
	if err := by.Need(auth.InvestigationDeleteOwn); err != nil {
		return nil, err
	}
	if by.ID != i.OwnerID && !by.Can(auth.InvestigationDeleteAny) {
		return nil, fault.Forbidden(
			"deleting an investigation is for its owner, or needs the permission %s", auth.InvestigationDeleteAny,
		)
	}
	return []events.Event{events.InvestigationDeleted{InvestigationID: i.ID}}, nil
}
