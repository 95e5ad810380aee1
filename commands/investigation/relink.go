package investigation

import (
	"context"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/input"
)

// Relink sets the link type of a filed object.
func (c *Commands) Relink(ctx context.Context, by auth.Principal, target Target, objectID, linkType string) error {
	filed, err := c.workspace.IsFiled(ctx, by.Tenant, target.ID, objectID)
	if err != nil {
		return err
	}
	return c.change(
		ctx, by, target,
		func(i Investigation) ([]events.Event, error) { return i.Relink(by, objectID, filed, linkType) },
	)
}

// Relink promotes or demotes a link, and keeps it so whatever arrives later.
func (i Investigation) Relink(by auth.Principal, objectID string, filed bool, linkType string) ([]events.Event, error) {
	if err := i.mayDecide(by, objectID, filed); err != nil {
		return nil, err
	}
	wanted, err := input.Enum("link_type", linkType, stix.LinkTypes()...)
	if present, _ := i.Decided(objectID); err != nil || wanted == present {
		return nil, err
	}
	return []events.Event{events.EvidenceRelinked{InvestigationID: i.ID, ObjectID: objectID, LinkType: string(wanted)}}, nil
}
