package events

// These are on the investigation's stream.
var hypothesisEvents = []Event{HypothesisAdded{}, HypothesisUpdated{}}

// HypothesisAdded puts a hypothesis forward. The actor is its author.
type HypothesisAdded struct {
	InvestigationID        string   `json:"investigation_id"`
	HypothesisID           string   `json:"hypothesis_id"`
	Title                  string   `json:"title"`
	Description            string   `json:"description"`
	Status                 string   `json:"status"`
	SourceReliability      string   `json:"source_reliability"`
	InformationCredibility int      `json:"information_credibility"`
	Tags                   []string `json:"tags"`
	Supporting             []string `json:"supporting_evidence"`
	Refuting               []string `json:"refuting_evidence"`
}

// Type implements [Event].
func (HypothesisAdded) Type() string { return "hypothesis.added.v1" }

// Subjects implements [Event].
func (e HypothesisAdded) Subjects() []string { return []string{e.InvestigationID, e.HypothesisID} }

// HypothesisUpdated holds the new value of each field that changed.
// [EvidenceUnfiled] also changes hypotheses: it takes its object out of their lists.
type HypothesisUpdated struct {
	InvestigationID        string    `json:"investigation_id"`
	HypothesisID           string    `json:"hypothesis_id"`
	Title                  *string   `json:"title,omitzero"`
	Description            *string   `json:"description,omitzero"`
	Status                 *string   `json:"status,omitzero"`
	SourceReliability      *string   `json:"source_reliability,omitzero"`
	InformationCredibility *int      `json:"information_credibility,omitzero"`
	Tags                   *[]string `json:"tags,omitzero"`
	Supporting             *[]string `json:"supporting_evidence,omitzero"`
	Refuting               *[]string `json:"refuting_evidence,omitzero"`
}

// Type implements [Event].
func (HypothesisUpdated) Type() string { return "hypothesis.updated.v1" }

// Subjects implements [Event].
func (e HypothesisUpdated) Subjects() []string { return []string{e.InvestigationID, e.HypothesisID} }
