// Package exercise is what emulation runs amount to: their results, reports, STIX and coverage.
//
// Everything here is a pure function of what was recorded. A step that did not run never counts as coverage.
package exercise

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/internal/access/auth"
)

// The statuses of a run.
const (
	Queued    = "queued"
	Running   = "running"
	Completed = "completed"
	Failed    = "failed"
	Killed    = "killed"
	Cancelled = "cancelled"
)

// The statuses of a result.
const (
	// Success means that the step ran and nothing detected it: a gap.
	Success  = "success"
	Partial  = "partial"
	Blocked  = "blocked"
	Detected = "detected"
	Errored  = "error"
	DryRun   = "dry_run"
)

// The kinds of detection. A rule's match proves the rule; an alert proves the pipeline.
const (
	ByRule  = "rule"
	ByAlert = "alert"
)

// Run is one execution of a scenario.
type Run struct {
	ID, ScenarioID, ScenarioName string
	// TechniqueIDs are its steps, as the scenario had them when the run was queued.
	TechniqueIDs []string
	Status       string
	// TriggeredBy is the caller's label, and RequestedBy the caller.
	TriggeredBy string
	RequestedBy auth.Actor
	DryRun      bool
	// TokenID, InvestigationID and Error may be empty.
	TokenID, InvestigationID, Error string
	// Probe is the request of a probe as JSON, or nil.
	Probe []byte
	// Begun is the number of the last step that was started, counting from 1.
	Begun    int
	QueuedAt time.Time
	// ChangedAt is the time of the latest change to the run or to a result, by an alert or a drill's visit too.
	ChangedAt              time.Time
	StartedAt, CompletedAt *time.Time
	// Tested counts the steps that ran, for a run that is listed without its results.
	Tested int
	// Results are in the order of the steps. A run that was stopped has none for the steps that it did not reach.
	Results []Result `db:"-"`
}

// Ended reports whether the run will start no further step.
func (r Run) Ended() bool { return r.Status != Queued && r.Status != Running }

// Complete reports whether every step put detection to the test: none was refused, failed or never taken.
func (r Run) Complete() bool {
	return r.Ended() && max(r.Tested, len(r.where(Result.ran))) == r.stepCount()
}

// Result is what came of one step.
type Result struct {
	ID, RunID, TechniqueID, Tactic, Status string
	// Findings are JSON objects, and Evidence STIX observables.
	Findings, Evidence []jsontext.Value
	DetectedBy         []Detection
	Error              string
	ExecutedAt         time.Time
}

// Detection is a rule that matched a step's evidence, or an alert that was reported for it.
type Detection struct {
	Kind string `json:"kind" enum:"rule,alert"`
	ID   string `json:"id"`
	Name string `json:"name" doc:"The rule's name, or the alert's source"`
}

// The states of a technique over all runs.
const (
	Open      = "open"
	Closed    = "closed"
	Regressed = "regressed"
)

// Standing is a technique's state, and the latest conclusive result, which decided it.
type Standing struct {
	TechniqueID, Tactic, State string
	RunID, ResultID, Status    string
	DetectedBy                 []Detection
	DecidedAt                  time.Time
}
