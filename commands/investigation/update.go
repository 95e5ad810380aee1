package investigation

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"github.com/custody/custody/internal/platform/input"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// Edit holds the fields to set. A nil one stays as it is.
type Edit struct {
	Title, Description, Status *string
	Members, CampaignIDs       *[]string
	OwnerID, Visibility        *string
	Tags                       *[]string
	// An empty text clears each of these.
	AssigneeID, Severity, DueAt, Resolution *string
}

// people returns the ids of the users that the edit names. A list that is too long is for the decider to refuse.
func (e Edit) people() (ids []string) {
	if e.Members != nil && len(*e.Members) <= maxMembers {
		ids = slices.Clone(*e.Members)
	}
	return append(ids, nonEmpty(e.OwnerID, e.AssigneeID)...)
}

// nonEmpty returns the texts that are there and not empty.
func nonEmpty(texts ...*string) (there []string) {
	for _, text := range texts {
		if text != nil && *text != "" {
			there = append(there, *text)
		}
	}
	return there
}

// usersAmong returns those of the typed ids that are users of the tenant.
// A malformed one is for the decider to refuse, once it has judged the caller's right.
func (c *Commands) usersAmong(ctx context.Context, tenant string, typed []string) ([]string, error) {
	var ids []string
	for _, text := range typed {
		if id, err := input.UUID("id", text); err == nil {
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	return c.workspace.TenantUsers(ctx, tenant, ids)
}

// Update sets some of an investigation's fields.
func (c *Commands) Update(ctx context.Context, by auth.Principal, target Target, edit Edit) error {
	users, err := c.usersAmong(ctx, by.Tenant, edit.people())
	if err != nil {
		return err
	}
	return c.change(ctx, by, target, func(i Investigation) ([]events.Event, error) { return i.Update(by, edit, users) })
}

// Update records the fields that differ, so a member may send back the whole record, members and all.
// Users are those of the edit's people that the tenant has.
func (i Investigation) Update(by auth.Principal, edit Edit, users []string) ([]events.Event, error) {
	if err := i.MayUpdate(by); err != nil {
		return nil, err
	}
	unchanged := events.InvestigationUpdated{InvestigationID: i.ID}
	updated := unchanged
	if err := cmp.Or(
		differ(&updated.Title, i.Title, edit.Title, readTitle),
		differ(&updated.Description, i.Description, edit.Description, readDescription),
		differ(&updated.Status, i.Status, edit.Status, readStatus),
		differ(&updated.Members, append([]string{}, i.Members...), edit.Members, readMembers),
		differ(&updated.CampaignIDs, append([]string{}, i.CampaignIDs...), edit.CampaignIDs, readCampaigns),
		differ(&updated.OwnerID, i.OwnerID, edit.OwnerID, readOwner),
		differ(&updated.Visibility, i.Visibility, edit.Visibility, readVisibility),
		differ(&updated.Tags, append([]string{}, i.Tags...), edit.Tags, readTags),
		differ(&updated.AssigneeID, i.AssigneeID, edit.AssigneeID, orNone(readAssignee)),
		differ(&updated.Severity, i.Severity, edit.Severity, orNone(readSeverity)),
		differ(&updated.DueAt, i.DueAt, edit.DueAt, orNone(readDue)),
		differ(&updated.Resolution, i.Resolution, edit.Resolution, orNone(readResolution)),
	); err != nil || updated == unchanged {
		return nil, err
	}
	if err := i.mayAppoint(by, updated, users); err != nil {
		return nil, err
	}
	return []events.Event{updated}, nil
}

// differ reads a field that was sent, and records it unless it is the present value.
func differ[T any](record **T, present T, sent *T, read func(T) (T, error)) error {
	if sent == nil {
		return nil
	}
	value, err := read(*sent)
	if err == nil && !reflect.DeepEqual(value, present) {
		*record = &value
	}
	return err
}

// mayAppoint judges the fields of an update that say who may read or change the investigation.
func (i Investigation) mayAppoint(by auth.Principal, d events.InvestigationUpdated, users []string) error {
	var field string
	switch {
	case d.Members != nil:
		field = "members"
	case d.OwnerID != nil:
		field = "owner_id"
	case d.AssigneeID != nil:
		field = "assignee_id"
	case d.Visibility != nil:
		field = "visibility"
	default:
		return nil
	}
	if by.ID != i.OwnerID && !by.Can(auth.InvestigationUpdateAny) {
		return fault.Forbidden("changing %s is for the owner, or needs the permission %s", field, auth.InvestigationUpdateAny)
	}
	var members []string
	replace(&members, d.Members)
	return cmp.Or(
		requireUsers("members", members, users),
		requireUsers("owner_id", nonEmpty(d.OwnerID), users),
		requireUsers("assignee_id", nonEmpty(d.AssigneeID), users),
	)
}

func requireUsers(field string, ids, users []string) error {
	for _, id := range ids {
		if !slices.Contains(users, id) {
			return fault.Invalid("%s: %s is not a user of this tenant", field, id)
		}
	}
	return nil
}
