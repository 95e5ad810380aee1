package redteam

import (
	"net/http"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/commands/run"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/redteam/exercise"
)

func (x *RedTeam) mountRuns(a *api.API) {
	trigger := route(http.MethodPost, "/scenarios/{id}/run", http.StatusOK, auth.RedTeamRun, "Run a scenario")
	trigger.Unhurried = true
	api.Handle(a, trigger, x.trigger)
	api.Handle(a, readRoute("/runs", "List runs"), x.listRuns)
	api.Handle(a, readRoute("/runs/{id}", "Read a run"), x.readRun)
	api.Handle(a, route(http.MethodPost, "/runs/{id}/cancel", http.StatusOK, auth.RedTeamRun, "Stop a run"), x.cancel)
	api.Handle(a, readRoute("/runs/{id}/results", "List a run's results, in the order of its steps"), x.results)
	api.Handle(a, readRoute("/runs/{id}/report", "Read a run's CART report"), x.report)
	api.Handle(a, route(http.MethodPost, "/runs/{id}/alerts", http.StatusCreated, auth.RedTeamRun,
		"Report that a step was detected"), x.alert)
}

type runJSON struct {
	ID              string         `json:"run_id" format:"uuid"`
	ScenarioID      string         `json:"scenario_id" format:"uuid"`
	ScenarioName    string         `json:"scenario_name"`
	TechniqueIDs    []string       `json:"technique_ids"`
	Status          string         `json:"status" enum:"queued,running,completed,failed,killed,cancelled"`
	Complete        bool           `json:"complete" doc:"False if a step was refused, failed or never taken"`
	TriggeredBy     string         `json:"triggered_by" doc:"The caller's own label"`
	RequestedBy     auth.Actor     `json:"requested_by"`
	TokenID         *string        `json:"token_id" doc:"The engagement token that authorised its gated steps"`
	DryRun          bool           `json:"dry_run"`
	InvestigationID *string        `json:"investigation_id"`
	Probe           jsontext.Value `json:"probe,omitzero" doc:"The request, if the run is a probe"`
	Error           *string        `json:"error"`
	QueuedAt        time.Time      `json:"queued_at"`
	StartedAt       *time.Time     `json:"started_at"`
	CompletedAt     *time.Time     `json:"completed_at"`
}

func runOf(r exercise.Run) runJSON {
	return runJSON{
		ID: r.ID, ScenarioID: r.ScenarioID, ScenarioName: r.ScenarioName, TechniqueIDs: r.TechniqueIDs, Status: r.Status,
		TriggeredBy: r.TriggeredBy, RequestedBy: r.RequestedBy, TokenID: api.OrNull(r.TokenID), DryRun: r.DryRun,
		InvestigationID: api.OrNull(r.InvestigationID), Probe: r.Probe, Error: api.OrNull(r.Error),
		QueuedAt: r.QueuedAt, StartedAt: r.StartedAt, CompletedAt: r.CompletedAt, Complete: r.Complete(),
	}
}

type triggerJSON struct {
	TriggeredBy     string `json:"triggered_by,omitempty" default:"manual" byHandler:"default"`
	Async           *bool  `json:"async,omitempty" doc:"True unless it is sent. With false, the answer waits for the run's end"`
	DryRun          bool   `json:"dry_run,omitempty"`
	InvestigationID string `json:"investigation_id,omitempty" doc:"File the results here"`
}

func (x *RedTeam) trigger(c *api.Call, in struct {
	idPath
	Body triggerJSON
},
) (runJSON, error) {
	queued, err := x.Runs.Start(c, c.By, in.id(), run.Trigger{
		TriggeredBy: in.Body.TriggeredBy, InvestigationID: in.Body.InvestigationID, DryRun: in.Body.DryRun,
	})
	if err != nil || in.Body.Async == nil || *in.Body.Async {
		return runOf(queued), err
	}
	waiting, stop := c.UntilDraining()
	defer stop()
	ended, err := x.Queries.AwaitRun(waiting, queued.ID)
	if err != nil {
		return runJSON{}, fault.Unavailable(err,
			"the run %s is queued, but its end could not be awaited (%s); look for it among the runs", queued.ID, c.WhyNotAwaited(err))
	}
	return runOf(ended), nil
}

func (x *RedTeam) listRuns(c *api.Call, in struct {
	Window
	ScenarioID string `query:"scenario_id"`
},
) ([]runJSON, error) {
	if in.ScenarioID != "" {
		in.ScenarioID = idOf(in.ScenarioID)
	}
	found, err := x.Queries.Runs(c, in.ScenarioID, in.query())
	return api.Map(found, runOf), err
}

func (x *RedTeam) readRun(c *api.Call, in idPath) (runJSON, error) {
	found, err := x.Queries.Run(c, in.id())
	return runOf(found), err
}

func (x *RedTeam) cancel(c *api.Call, in idPath) (runJSON, error) {
	if err := x.Runs.Cancel(c, c.By, in.id()); err != nil {
		return runJSON{}, err
	}
	return x.readRun(c, in)
}
