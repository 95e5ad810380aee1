package events

// ScenarioStream holds a scenario, after the feed that it was made from, if any. A feed's scenario
// has an id derived from the feed's content, so the same intelligence is never taken twice.
func ScenarioStream(scenarioID string) string { return StreamPrefix + "scenario-" + scenarioID }

var scenarioEvents = []Event{FeedIngested{}, ScenarioCreated{}, ScenarioUpdated{}}

// FeedIngested records the techniques of a campaign, an intrusion set or an analysis, as they stood.
type FeedIngested struct {
	FeedID       string   `json:"feed_id"`
	Name         string   `json:"name"`
	SourceType   string   `json:"source_type"`
	SourceID     string   `json:"source_id"`
	TechniqueIDs []string `json:"technique_ids"`
}

// Type implements [Event].
func (FeedIngested) Type() string { return "feed.ingested.v1" }

// Subjects implements [Event].
func (e FeedIngested) Subjects() []string { return []string{e.FeedID, e.SourceID} }

// ScenarioCreated adds an active scenario.
type ScenarioCreated struct {
	ScenarioID   string   `json:"scenario_id"`
	FeedID       string   `json:"feed_id"`
	Name         string   `json:"name"`
	Description  string   `json:"description"`
	TechniqueIDs []string `json:"technique_ids"`
	// Unsupported are the source's techniques that have no stand-in in the catalogue.
	Unsupported []string `json:"unsupported_technique_ids,omitempty"`
}

// Type implements [Event].
func (ScenarioCreated) Type() string { return "scenario.created.v1" }

// Subjects implements [Event].
func (e ScenarioCreated) Subjects() []string { return []string{e.ScenarioID, e.FeedID} }

// ScenarioUpdated gives what can be changed of a scenario, as it is from now on.
type ScenarioUpdated struct {
	ScenarioID   string   `json:"scenario_id"`
	Name         string   `json:"name"`
	Description  string   `json:"description"`
	TechniqueIDs []string `json:"technique_ids"`
	Status       string   `json:"status"`
}

// Type implements [Event].
func (ScenarioUpdated) Type() string { return "scenario.updated.v1" }

// Subjects implements [Event].
func (e ScenarioUpdated) Subjects() []string { return []string{e.ScenarioID} }
