package events

// Link ties an object to an investigation.
type Link struct {
	InvestigationID string `json:"investigation_id"`
	Origin          string `json:"origin"`
	LinkType        string `json:"link_type"`
	Confidence      *int   `json:"confidence,omitzero"`
}

// These are an analyst's decisions, on the investigation's stream. They outlast later ingests and correlation.
var evidenceEvents = []Event{EvidenceFiled{}, EvidenceRelinked{}, EvidenceUnfiled{}}

// EvidenceFiled files a workspace object as confirmed.
type EvidenceFiled struct {
	InvestigationID string `json:"investigation_id"`
	ObjectID        string `json:"object_id"`
	Origin          string `json:"origin"`
}

// Type implements [Event].
func (EvidenceFiled) Type() string { return "evidence.filed.v1" }

// Subjects implements [Event].
func (e EvidenceFiled) Subjects() []string { return []string{e.InvestigationID, e.ObjectID} }

// EvidenceRelinked sets the link type of a filed object.
type EvidenceRelinked struct {
	InvestigationID string `json:"investigation_id"`
	ObjectID        string `json:"object_id"`
	LinkType        string `json:"link_type"`
}

// Type implements [Event].
func (EvidenceRelinked) Type() string { return "evidence.relinked.v1" }

// Subjects implements [Event].
func (e EvidenceRelinked) Subjects() []string { return []string{e.InvestigationID, e.ObjectID} }

// EvidenceUnfiled takes an object out of an investigation, and keeps it out.
type EvidenceUnfiled struct {
	InvestigationID string `json:"investigation_id"`
	ObjectID        string `json:"object_id"`
	Reason          string `json:"reason,omitzero"`
}

// Type implements [Event].
func (EvidenceUnfiled) Type() string { return "evidence.unfiled.v1" }

// Subjects implements [Event].
func (e EvidenceUnfiled) Subjects() []string { return []string{e.InvestigationID, e.ObjectID} }
