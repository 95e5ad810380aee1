package investigation

import (
	"context"
	"strings"

	"github.com/custody/custody/internal/platform/input"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
)

// Unfile takes an object out of an investigation. It stays in the workspace.
func (c *Commands) Unfile(ctx context.Context, by auth.Principal, target Target, objectID string) error {
	return c.Reject(ctx, by, target, objectID, "")
}

// Reject is [Commands.Unfile] with a reason, which may be empty.
func (c *Commands) Reject(ctx context.Context, by auth.Principal, target Target, objectID, reason string) error {
	filed, err := c.workspace.IsNode(ctx, by.Tenant, target.ID, objectID)
	if err != nil {
		return err
	}
	return c.change(ctx, by, target, func(i Investigation) ([]events.Event, error) { return i.reject(by, objectID, filed, reason) })
}

// Unfile takes an object out, and keeps it out until an analyst files it again.
func (i Investigation) Unfile(by auth.Principal, objectID string, filed bool) ([]events.Event, error) {
	return i.reject(by, objectID, filed, "")
}

func (i Investigation) reject(by auth.Principal, objectID string, filed bool, reason string) ([]events.Event, error) {
	if err := i.mayDecide(by, objectID, filed); err != nil {
		return nil, err
	}
	reason, err := input.Bounded("reason", strings.TrimSpace(reason), maxReason)
	if err != nil {
		return nil, err
	}
	return []events.Event{events.EvidenceUnfiled{InvestigationID: i.ID, ObjectID: objectID, Reason: reason}}, nil
}
