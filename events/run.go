package events

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// The jobs of emulation.
const (
	// KindRun has its run's id.
	KindRun = "emulation_run"
	// KindRunFiling files a run's results again, after an alert or a visit has changed them.
	KindRunFiling = "emulation_filing"
)

// AlertStream holds the detections that were reported for a run.
func AlertStream(runID string) string { return StreamPrefix + "alerts-" + runID }

var runEvents = []Event{RunQueued{}, RunStarted{}, StepStarted{}, StepFinished{}, RunEnded{}, AlertReported{}}

// RunQueued asks for a run, on the engagement's stream. It copies the scenario, which may change later.
type RunQueued struct {
	RunID        string   `json:"run_id"`
	ScenarioID   string   `json:"scenario_id"`
	ScenarioName string   `json:"scenario_name"`
	TechniqueIDs []string `json:"technique_ids"`
	TriggeredBy  string   `json:"triggered_by"`
	Priority     int      `json:"priority"`
	DryRun       bool     `json:"dry_run,omitzero"`
	// TokenID is the token that was live, if the run has a gated step. Each such step is still authorised by itself.
	TokenID         string `json:"token_id,omitempty"`
	InvestigationID string `json:"investigation_id,omitempty"`
	Probe           *Probe `json:"probe,omitempty"`
}

// Type implements [Event].
func (RunQueued) Type() string { return "run.queued.v1" }

// Subjects implements [Event].
func (e RunQueued) Subjects() []string {
	return []string{e.RunID, e.ScenarioID, e.TokenID, e.InvestigationID}
}

// Job implements [JobRequester].
func (e RunQueued) Job() JobRequest {
	return JobRequest{ID: e.RunID, Kind: KindRun, Priority: e.Priority}
}

// Probe is a request to test one technique.
type Probe struct {
	TechniqueID string `json:"technique_id"`
	Priority    string `json:"priority"`
	Rationale   string `json:"rationale,omitempty"`
	// SuggestedParams is all that was suggested. Only a technique's declared parameters are used.
	SuggestedParams jsontext.Value `json:"suggested_params,omitzero"`
	SourceGapID     string         `json:"source_gap_id,omitempty"`
	SourceRunID     string         `json:"source_run_id,omitempty"`
}

// RunStarted says that a worker has taken the run, on the engagement's stream.
type RunStarted struct {
	RunID string `json:"run_id"`
}

// Type implements [Event].
func (RunStarted) Type() string { return "run.started.v1" }

// Subjects implements [Event].
func (e RunStarted) Subjects() []string { return []string{e.RunID} }

// StepStarted is on the engagement's stream before a step of either phase touches the host. Steps count from 1.
type StepStarted struct {
	RunID       string `json:"run_id"`
	Step        int    `json:"step"`
	TechniqueID string `json:"technique_id"`
	Gated       bool   `json:"gated"`
}

// Type implements [Event].
func (StepStarted) Type() string { return "run.step_started.v1" }

// Subjects implements [Event].
func (e StepStarted) Subjects() []string { return []string{e.RunID} }

// StepFinished is a step's result, on the job's stream. One that a kill cut short is recorded after the kill.
type StepFinished struct {
	RunID       string `json:"run_id"`
	ResultID    string `json:"result_id"`
	Step        int    `json:"step"`
	TechniqueID string `json:"technique_id"`
	Tactic      string `json:"tactic"`
	// Status is that of the step's end. An alert, or a drill's visit, changes what is shown.
	Status   string           `json:"status"`
	Findings []jsontext.Value `json:"findings,omitempty"`
	Evidence []jsontext.Value `json:"evidence,omitempty"`
	// Rules are those that matched the evidence.
	Rules      []MatchedRule `json:"rules,omitempty"`
	Error      string        `json:"error,omitempty"`
	ExecutedAt time.Time     `json:"executed_at"`
}

// MatchedRule names the version of a rule that detected a step.
type MatchedRule struct {
	RuleID  string `json:"rule_id"`
	Version int    `json:"version"`
	Name    string `json:"name"`
}

// Type implements [Event].
func (StepFinished) Type() string { return "run.step_finished.v1" }

// Subjects implements [Event].
func (e StepFinished) Subjects() []string {
	subjects := []string{e.RunID, e.ResultID}
	for _, rule := range e.Rules {
		subjects = append(subjects, rule.RuleID)
	}
	return subjects
}

// RunEnded completes, fails or cancels a run, on the engagement's stream. A killed run has none: the kill is its end.
type RunEnded struct {
	RunID  string `json:"run_id"`
	Status string `json:"status"`
	Error  string `json:"error,omitempty"`
}

// Type implements [Event].
func (RunEnded) Type() string { return "run.ended.v1" }

// Subjects implements [Event].
func (e RunEnded) Subjects() []string { return []string{e.RunID} }

// AlertReported says that a SIEM or a person detected a step. It may come before the step's result.
type AlertReported struct {
	RunID       string    `json:"run_id"`
	TechniqueID string    `json:"technique_id"`
	Source      string    `json:"source"`
	AlertID     string    `json:"alert_id"`
	DetectedAt  time.Time `json:"detected_at"`
	JobID       string    `json:"job_id"`
}

// Job implements [JobRequester].
func (e AlertReported) Job() JobRequest { return JobRequest{ID: e.JobID, Kind: KindRunFiling} }

// Type implements [Event].
func (AlertReported) Type() string { return "run.alert_reported.v1" }

// Subjects implements [Event].
func (e AlertReported) Subjects() []string { return []string{e.RunID} }
