package investigation

import (
	"maps"
	"slices"
	"time"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
)

// The statuses. Any move between them is allowed.
const (
	Open       = "open"
	InProgress = "in_progress"
	Review     = "review"
	Closed     = "closed"
)

// Who may read an investigation, beside those who may read any.
const (
	visibleToMembers = "members"
	visibleToTeam    = "team"
)

// Investigation is what people have decided about one. What ingests filed into it is not part of it.
type Investigation struct {
	ID, Tenant, Status string
	Title, Description string
	OwnerID            string
	Members            []string
	CampaignIDs        []string
	Tags               []string
	Visibility         string
	// These are empty while there is none. DueAt is in RFC 3339.
	AssigneeID, Severity, DueAt, Resolution string
	CreatedAt                               time.Time
	// Revision and UpdatedAt are those of the stream's last event.
	Revision  int64
	UpdatedAt time.Time

	deleted bool
	// decisions holds the link type that an analyst gave each object; empty for one that was unfiled.
	decisions map[string]stix.LinkType
	// seeds holds the id of each seed's node.
	seeds      map[string]bool
	hypotheses []Hypothesis
	tasks      []Task
}

// Evolve implements [commands.State].
func (i Investigation) Evolve(e events.Recorded) Investigation {
	i.Revision, i.UpdatedAt = e.Revision, e.Time
	switch d := e.Event.(type) {
	case events.InvestigationCreated:
		i.ID, i.Tenant, i.Status, i.CreatedAt = d.InvestigationID, e.Tenant, Open, e.Time
		i.Title, i.Description, i.OwnerID, i.Visibility = d.Title, d.Description, d.OwnerID, visibleToMembers
	case events.InvestigationUpdated:
		replace(&i.Title, d.Title)
		replace(&i.Description, d.Description)
		replace(&i.Status, d.Status)
		replace(&i.Members, d.Members)
		replace(&i.CampaignIDs, d.CampaignIDs)
		replace(&i.OwnerID, d.OwnerID)
		replace(&i.Visibility, d.Visibility)
		replace(&i.Tags, d.Tags)
		replace(&i.AssigneeID, d.AssigneeID)
		replace(&i.Severity, d.Severity)
		replace(&i.DueAt, d.DueAt)
		replace(&i.Resolution, d.Resolution)
	case events.InvestigationDeleted:
		i.deleted = true
	case events.InvestigationSeeded:
		i = i.seeded(d.Seeds)
	case events.EvidenceFiled:
		i.decisions = i.decisionsWith(d.ObjectID, stix.Confirmed)
	case events.EvidenceRelinked:
		i.decisions = i.decisionsWith(d.ObjectID, stix.LinkType(d.LinkType))
	case events.EvidenceUnfiled:
		i.decisions = i.decisionsWith(d.ObjectID, "")
		i.hypotheses = i.hypothesesWith(func(h Hypothesis) Hypothesis { return h.without(d.ObjectID, e.Revision) })
	case events.HypothesisAdded:
		i.hypotheses = append(slices.Clip(i.hypotheses), newHypothesis(d, e))
	case events.HypothesisUpdated:
		i.hypotheses = i.hypothesesWith(func(h Hypothesis) Hypothesis { return h.updated(d, e) })
	case events.TaskAdded:
		i.tasks = append(slices.Clip(i.tasks), newTask(d, e))
	case events.TaskUpdated:
		i.tasks = i.tasksAfter(d, e.Revision)
	}
	return i
}

func replace[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

func (i Investigation) decisionsWith(objectID string, linkType stix.LinkType) map[string]stix.LinkType {
	if i.decisions == nil {
		return map[string]stix.LinkType{objectID: linkType}
	}
	decisions := maps.Clone(i.decisions)
	decisions[objectID] = linkType
	return decisions
}

// Lives reports whether it was created and has not been deleted.
func (i Investigation) Lives() bool { return i.ID != "" && !i.deleted }

// IsOwn reports whether the user is the owner, the assignee or a member.
func (i Investigation) IsOwn(userID string) bool {
	return userID != "" && (userID == i.OwnerID || userID == i.AssigneeID || slices.Contains(i.Members, userID))
}

// Decided returns an analyst's decision on an object, if there is one. An empty link type means unfiled.
func (i Investigation) Decided(objectID string) (linkType stix.LinkType, decided bool) {
	linkType, decided = i.decisions[objectID]
	return linkType, decided
}

// MayUpdate refuses a caller who may not change the investigation or file into it.
// A service key may: the routes that admit keys at all are those that file.
func (i Investigation) MayUpdate(by auth.Principal) error {
	if err := i.existsFor(by); err != nil {
		return err
	}
	switch {
	case by.Kind == auth.KindKey, by.Can(auth.InvestigationUpdateAny):
		return nil
	case i.IsOwn(by.ID):
		return by.Need(auth.InvestigationUpdateOwn)
	}
	return fault.Forbidden("changing an investigation that is not your own needs the permission %s", auth.InvestigationUpdateAny)
}

func (i Investigation) existsFor(by auth.Principal) error {
	if !i.Lives() || i.Tenant != by.Tenant {
		return fault.NotFound("no such investigation")
	}
	return nil
}
