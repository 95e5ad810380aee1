package investigation

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// Edit holds the fields to set. A nil one stays as it is.
type Edit struct {
	Title, Description, Status *string
	Members, CampaignIDs       *[]string
}

// Update sets some of an investigation's fields.
func (c *Commands) Update(ctx context.Context, by auth.Principal, target Target, edit Edit) (err error) {
	var users []string
	if edit.Members != nil {
		// A malformed list is for the decider to refuse, once it has judged the caller's right.
		if members, invalid := readMembers(*edit.Members); invalid == nil {
			if users, err = c.workspace.TenantUsers(ctx, by.Tenant, members); err != nil {
				return err
			}
		}
	}
	return c.change(ctx, by, target, func(i Investigation) ([]events.Event, error) { return i.Update(by, edit, users) })
}

// Update records the fields that differ, so a member may send back the whole record, members and all.
// Users are those of the edit's members that the tenant has.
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
	); err != nil || updated == unchanged {
		return nil, err
	}
	if updated.Members != nil {
		if err := i.mayAppoint(by, *updated.Members, users); err != nil {
			return nil, err
		}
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

func (i Investigation) mayAppoint(by auth.Principal, members, users []string) error {
	if by.ID != i.OwnerID && !by.Can(auth.InvestigationUpdateAny) {
		return fault.Forbidden("changing members is for the owner, or needs the permission %s", auth.InvestigationUpdateAny)
	}
	for _, id := range members {
		if !slices.Contains(users, id) {
			return fault.Invalid("members: %s is not a user; GET /api/users lists them", id)
		}
	}
	return nil
}
