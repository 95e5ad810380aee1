package events

// InvestigationStream holds what people decided about one investigation, and its tombstone.
// What ingests file into it is not here, so the stream stays small however large the evidence grows.
func InvestigationStream(id string) string { return StreamPrefix + "investigation-" + id }

var investigationEvents = []Event{InvestigationCreated{}, InvestigationUpdated{}, InvestigationDeleted{}}

// InvestigationCreated opens an investigation.
type InvestigationCreated struct {
	InvestigationID string `json:"investigation_id"`
	Title           string `json:"title"`
	Description     string `json:"description"`
	OwnerID         string `json:"owner_id"`
}

// Type implements [Event].
func (InvestigationCreated) Type() string { return "investigation.created.v1" }

// Subjects implements [Event].
func (e InvestigationCreated) Subjects() []string { return []string{e.InvestigationID} }

// InvestigationUpdated holds the new value of each field that changed.
type InvestigationUpdated struct {
	InvestigationID string    `json:"investigation_id"`
	Title           *string   `json:"title,omitzero"`
	Description     *string   `json:"description,omitzero"`
	Status          *string   `json:"status,omitzero"`
	Members         *[]string `json:"members,omitzero"`
	CampaignIDs     *[]string `json:"campaign_ids,omitzero"`
	OwnerID         *string   `json:"owner_id,omitzero"`
	Visibility      *string   `json:"visibility,omitzero"`
	Tags            *[]string `json:"tags,omitzero"`
	// An empty text clears each of these. DueAt is in RFC 3339.
	AssigneeID *string `json:"assignee_id,omitzero"`
	Severity   *string `json:"severity,omitzero"`
	DueAt      *string `json:"due_at,omitzero"`
	Resolution *string `json:"resolution,omitzero"`
}

// Type implements [Event].
func (InvestigationUpdated) Type() string { return "investigation.updated.v1" }

// Subjects implements [Event].
func (e InvestigationUpdated) Subjects() []string { return []string{e.InvestigationID} }

// InvestigationDeleted is a tombstone. The objects stay in the workspace, and the history stays.
type InvestigationDeleted struct {
	InvestigationID string `json:"investigation_id"`
}

// Type implements [Event].
func (InvestigationDeleted) Type() string { return "investigation.deleted.v1" }

// Subjects implements [Event].
func (e InvestigationDeleted) Subjects() []string { return []string{e.InvestigationID} }
