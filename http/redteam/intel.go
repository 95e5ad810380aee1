package redteam

import (
	"net/http"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/commands/run"
	"github.com/custody/custody/commands/scenario"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/redteam/emulate"
	"github.com/custody/custody/queries"
)

func (x *RedTeam) mountIntel(a *api.API) {
	api.Handle(a, route(http.MethodPost, "/intel/ingest", http.StatusOK, auth.RedTeamRun,
		"Make scenarios from new intelligence"), x.ingestIntel)
	api.Handle(a, readRoute("/intel/feeds", "List the intelligence that was taken"), x.feeds)
	api.Handle(a, route(http.MethodPost, "/intel/probe-request", http.StatusOK, auth.RedTeamRun, "Queue a run of one technique"), x.probe)
	api.Handle(a, presentOnlyRoute("/intel/techniques", "List the catalogue"), techniques)
}

type intelIngestJSON struct {
	Count   int      `json:"feeds_ingested"`
	FeedIDs []string `json:"feed_ids"`
}

func (x *RedTeam) ingestIntel(c *api.Call, _ api.None) (intelIngestJSON, error) {
	made, err := x.Runs.IngestIntel(c, c.By)
	return intelIngestJSON{len(made), api.Map(made, func(f scenario.Feed) string { return f.ID })}, err
}

type feedJSON struct {
	ID           string    `json:"feed_id" format:"uuid"`
	Name         string    `json:"name"`
	SourceType   string    `json:"source_type" enum:"campaign,intrusion-set,analysis,built-in"`
	SourceID     string    `json:"source_id"`
	TechniqueIDs []string  `json:"technique_ids"`
	ScenarioID   *string   `json:"scenario_id" doc:"Null for the built-in feed, and where the catalogue has none of the techniques"`
	IngestedAt   time.Time `json:"ingested_at"`
}

func (x *RedTeam) feeds(c *api.Call, in Window) ([]feedJSON, error) {
	found, err := x.Queries.Feeds(c, in.query())
	return api.Map(found, func(f queries.Feed) feedJSON { return feedJSON(f) }), err
}

type probeJSON struct {
	TechniqueID     string         `json:"technique_id"`
	Priority        string         `json:"priority,omitempty" enum:"critical,high,medium" default:"high" byHandler:"enum,default"`
	Rationale       string         `json:"rationale,omitempty"`
	SuggestedParams jsontext.Value `json:"suggested_params,omitzero" doc:"Only the technique's declared parameters are used"`
	SourceGapID     string         `json:"source_gap_id,omitempty"`
	SourceRunID     string         `json:"source_run_id,omitempty"`
	InvestigationID string         `json:"investigation_id,omitempty"`
}

type queuedProbeJSON struct {
	Queued      bool   `json:"queued"`
	TaskID      string `json:"task_id" doc:"The id of the run"`
	TechniqueID string `json:"technique_id"`
}

func (x *RedTeam) probe(c *api.Call, in struct{ Body probeJSON }) (queuedProbeJSON, error) {
	runID, techniqueID, err := x.Runs.Probe(c, c.By, run.Probe(in.Body))
	return queuedProbeJSON{Queued: true, TaskID: runID, TechniqueID: techniqueID}, err
}

type catalogueEntryJSON struct {
	ID          string               `json:"technique_id"`
	Name        string               `json:"name"`
	Tactic      string               `json:"tactic"`
	Description string               `json:"description"`
	Phase       int                  `json:"phase" doc:"2 needs all three gates"`
	Params      []techniqueParamJSON `json:"params"`
}

type techniqueParamJSON struct {
	Name        string `json:"name"`
	Type        string `json:"type"`
	Description string `json:"description"`
	Default     int    `json:"default"`
	Min         int    `json:"minimum"`
	Max         int    `json:"maximum"`
}

func techniques(_ *api.Call, in Window) ([]catalogueEntryJSON, error) {
	return api.Map(applyWindow(in, emulate.Catalogue()), func(t emulate.Technique) catalogueEntryJSON {
		entry := catalogueEntryJSON{ID: t.ID, Name: t.Name, Tactic: t.Tactic, Description: t.Description, Phase: 1}
		entry.Params = api.Map(t.Params, func(p emulate.Param) techniqueParamJSON { return techniqueParamJSON(p) })
		if t.Gated {
			entry.Phase = 2
		}
		return entry
	}), nil
}
