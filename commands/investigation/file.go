package investigation

import (
	"cmp"
	"context"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
)

// Candidate is what the workspace knows of an object that is to be filed.
type Candidate struct {
	ID     string
	Exists bool
	Origin stix.Origin
}

// File files a workspace object as confirmed.
func (c *Commands) File(ctx context.Context, by auth.Principal, target Target, objectID string) (err error) {
	object := Candidate{ID: objectID}
	if object.Origin, object.Exists, err = c.workspace.ObjectOrigin(ctx, by.Tenant, objectID); err != nil {
		return err
	}
	return c.change(ctx, by, target, func(i Investigation) ([]events.Event, error) { return i.File(by, object) })
}

// File confirms an object, even one that an ingest has confirmed: only an analyst's decision outlasts later ingests.
func (i Investigation) File(by auth.Principal, object Candidate) ([]events.Event, error) {
	if err := i.MayUpdate(by); err != nil {
		return nil, err
	}
	if _, err := input.Required("object_id", object.ID, maxObjectID); err != nil {
		return nil, err
	}
	if !object.Exists {
		return nil, fault.NotFound("object_id: the workspace has no such object")
	}
	if linkType, _ := i.Decided(object.ID); linkType == stix.Confirmed {
		return nil, nil
	}
	origin := cmp.Or(object.Origin, stix.External)
	return []events.Event{events.EvidenceFiled{InvestigationID: i.ID, ObjectID: object.ID, Origin: string(origin)}}, nil
}

// mayDecide refuses a decision on what is not evidence. Filed comes from the read
// models, which an analyst's decision on the stream may have overtaken.
func (i Investigation) mayDecide(by auth.Principal, objectID string, filed bool) error {
	if err := i.MayUpdate(by); err != nil {
		return err
	}
	if linkType, decided := i.Decided(objectID); decided {
		filed = linkType != ""
	}
	if !filed {
		return fault.NotFound("no such object is filed in this investigation")
	}
	_, err := input.Bounded("object_id", objectID, maxObjectID)
	return err
}
