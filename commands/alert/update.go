package alert

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/detection/queue"
	"github.com/custody/custody/internal/platform/etag"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
)

const (
	// maxAtOnce alerts, each with a note of maxNote characters in most scripts, fit in one append.
	maxAtOnce = 200
	maxNote   = 1000
)

// Edit is a change to alerts. What is nil stays as it is, and an empty AssigneeID is nobody.
type Edit struct {
	Status, Resolution, AssigneeID *string
	Note                           string
	// Allow also puts the alerts' values on the allowlist.
	Allow bool
}

// Update changes all of the alerts or none, and returns their ids in the canonical form.
func (t *Triage) Update(ctx context.Context, by auth.Principal, typedIDs []string, edit Edit) (ids []string, err error) {
	if len(typedIDs) == 0 || len(typedIDs) > maxAtOnce {
		return nil, fault.Invalid("ids must hold from 1 to %d alerts", maxAtOnce)
	}
	for _, typed := range typedIDs {
		id, err := input.UUID("each of ids", typed)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	if edit, err = t.check(ctx, by, edit); err != nil {
		return nil, err
	}
	part := queue.Part{AlertIDs: ids, Since: commands.Now()}
	decision := func(state queue.State) ([]events.Event, error) { return update(ctx, state, ids, edit) }
	if edit.Allow {
		if err := t.allow(ctx, by, part, decision, edit.Note); err != nil {
			return nil, err
		}
	}
	return ids, t.Alerts.decide(ctx, by, part, decision)
}

// check returns the edit in its usual spelling.
func (t *Triage) check(ctx context.Context, by auth.Principal, e Edit) (_ Edit, err error) {
	if e.Allow && !by.Can(auth.IntelManage) {
		return e, fault.Forbidden("allow needs the permission %s", auth.IntelManage)
	}
	if e.Status != nil {
		if *e.Status, err = input.Enum("status", *e.Status, events.AlertNew, events.AlertAcknowledged, events.AlertClosed); err != nil {
			return e, err
		}
	}
	if e.Resolution != nil {
		if *e.Resolution, err = input.Enum("resolution", *e.Resolution, "true_positive", "false_positive", "benign"); err != nil {
			return e, err
		}
	}
	if e.Note, err = input.Bounded("note", strings.TrimSpace(e.Note), maxNote); err != nil {
		return e, err
	}
	if e.AssigneeID == nil || *e.AssigneeID == "" {
		return e, nil
	}
	if *e.AssigneeID, err = input.UUID("assignee_id", *e.AssigneeID); err != nil {
		return e, err
	}
	users, err := t.Workspace.TenantUsers(ctx, by.Tenant, []string{*e.AssigneeID})
	if err == nil && len(users) == 0 {
		err = fault.Invalid("assignee_id is no user of this tenant")
	}
	return e, err
}

// allow comes before the change, so that no further match can open a new alert in place of one that is being closed.
// It allows nothing if the change would be refused.
func (t *Triage) allow(
	ctx context.Context, by auth.Principal, part queue.Part, decision func(queue.State) ([]events.Event, error), note string,
) error {
	state, err := t.Alerts.queues.AlertQueue(ctx, by.Tenant, part)
	if err != nil {
		return err
	}
	if _, err := decision(state); err != nil {
		return err
	}
	var values []string
	for _, a := range state.Alerts {
		if a.Value != "" && slices.Contains(part.AlertIDs, a.ID) {
			values = append(values, a.Value)
		}
	}
	if values == nil {
		return fault.Invalid("allow is for an alert of the kind indicator: no other has a value")
	}
	slices.Sort(values)
	_, err = t.Allowlist.Add(ctx, by, values, cmp.Or(note, "Allowed from an alert"), nil)
	return err
}

func update(ctx context.Context, state queue.State, ids []string, edit Edit) (batch []events.Event, _ error) {
	byID, open := map[string]queue.Alert{}, map[queue.Subject]string{}
	for _, a := range state.Alerts {
		byID[a.ID] = a
		if a.Status != events.AlertClosed {
			open[a.Subject] = a.ID
		}
	}
	for _, id := range ids {
		a, exists := byID[id]
		if !exists {
			return nil, fault.NotFound("no such alert: %s", id)
		}
		if err := etag.Check(ctx, "alert", etag.Of(a.Revision)); err != nil {
			return nil, err
		}
		updated, err := edit.applyTo(a)
		if err != nil {
			return nil, err
		}
		if updated.Status != events.AlertClosed {
			if other := open[a.Subject]; other != "" && other != id {
				return nil, fault.Conflict("the alert %s cannot be opened again while %s, of the same value, rule or sample, is open", id, other)
			}
			open[a.Subject] = id
		}
		if len(updated.Changes) > 0 || updated.Note != "" {
			batch = append(batch, updated)
		}
	}
	return batch, nil
}

func (e Edit) applyTo(a queue.Alert) (events.AlertUpdated, error) {
	updated := events.AlertUpdated{AlertID: a.ID, Note: e.Note}
	set := func(field, was string, to *string) string {
		if to == nil || *to == was {
			return was
		}
		updated.Changes = append(updated.Changes, field)
		return *to
	}
	updated.Status = set("status", a.Status, e.Status)
	if updated.Status != events.AlertClosed {
		if e.Resolution != nil {
			return updated, fault.Invalid("only a closed alert has a resolution: set status to closed")
		}
		e.Resolution = new("")
	}
	updated.Resolution = set("resolution", a.Resolution, e.Resolution)
	updated.AssigneeID = set("assignee_id", a.AssigneeID, e.AssigneeID)
	if updated.Status == events.AlertClosed && updated.Resolution == "" {
		return updated, fault.Invalid("closing an alert needs a resolution: true_positive, false_positive or benign")
	}
	return updated, nil
}
