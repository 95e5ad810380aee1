package redteam

import (
	"cmp"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/commands/run"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/intel/attack"
	"github.com/custody/custody/internal/redteam/emulate"
	"github.com/custody/custody/internal/redteam/exercise"
)

// TechniqueResultJSON is exported because the OpenAPI generator skips an embedded type that is not.
type TechniqueResultJSON struct {
	ID          string               `json:"result_id" format:"uuid"`
	RunID       string               `json:"run_id" format:"uuid"`
	ScenarioID  string               `json:"scenario_id" format:"uuid"`
	TechniqueID string               `json:"technique_id"`
	Tactic      string               `json:"tactic"`
	Status      string               `json:"status" enum:"success,partial,blocked,detected,error,dry_run"`
	Findings    []jsontext.Value     `json:"findings"`
	Evidence    []jsontext.Value     `json:"evidence" doc:"What the step did, as STIX observables"`
	DetectedBy  []exercise.Detection `json:"detected_by"`
	Error       *string              `json:"error"`
	ExecutedAt  time.Time            `json:"executed_at"`
}

func resultsOf(run exercise.Run) []TechniqueResultJSON {
	return api.Map(run.Results, func(r exercise.Result) TechniqueResultJSON {
		return TechniqueResultJSON{
			ID: r.ID, RunID: run.ID, ScenarioID: run.ScenarioID, TechniqueID: r.TechniqueID, Tactic: r.Tactic, Status: r.Status,
			Findings: r.Findings, Evidence: r.Evidence, DetectedBy: r.DetectedBy, Error: api.OrNull(r.Error), ExecutedAt: r.ExecutedAt,
		}
	})
}

func (x *RedTeam) results(c *api.Call, in struct {
	idPath
	Window
},
) ([]TechniqueResultJSON, error) {
	found, err := x.Queries.Run(c, in.id())
	return applyWindow(in.Window, resultsOf(found)), err
}

type cartReportJSON struct {
	Summary  exercise.Summary        `json:"executive_summary"`
	Coverage exercise.AttackCoverage `json:"attack_coverage"`
	Details  []techniqueDetailJSON   `json:"technique_details"`
	Gaps     exercise.GapSummary     `json:"gap_summary"`
}

type techniqueDetailJSON struct {
	TechniqueResultJSON
	Name        string `json:"name"`
	Description string `json:"description"`
}

func (x *RedTeam) report(c *api.Call, in idPath) (cartReportJSON, error) {
	found, err := x.Queries.Run(c, in.id())
	if err != nil {
		return cartReportJSON{}, err
	}
	details := api.Map(resultsOf(found), func(r TechniqueResultJSON) techniqueDetailJSON {
		t, _ := emulate.Find(r.TechniqueID)
		return techniqueDetailJSON{r, nameOf(r.TechniqueID), cmp.Or(t.Description, "Not in the catalogue.")}
	})
	return cartReportJSON{Summary: found.Summary(), Coverage: found.Coverage(), Details: details, Gaps: found.Gaps()}, nil
}

func nameOf(techniqueID string) string {
	t, _ := attack.Find(techniqueID)
	return cmp.Or(t.Name, techniqueID)
}

// AlertJSON is exported because the OpenAPI generator skips an embedded type that is not.
type AlertJSON struct {
	TechniqueID string `json:"technique_id"`
	Source      string `json:"source" doc:"The SIEM or the person"`
	AlertID     string `json:"alert_id"`
	DetectedAt  string `json:"detected_at,omitempty" doc:"Now, unless it is sent"`
}

type reportedAlertJSON struct {
	AlertJSON
	RunID  string               `json:"run_id" format:"uuid"`
	Result *TechniqueResultJSON `json:"result,omitempty" doc:"Missing if the alert has come before the step's result"`
}

func (x *RedTeam) alert(c *api.Call, in struct {
	idPath
	Body AlertJSON
},
) (out reportedAlertJSON, err error) {
	reported, err := x.Runs.Report(c, c.By, in.id(), run.Alert(in.Body))
	if err != nil {
		return out, err
	}
	found, err := x.Queries.Run(c, in.id())
	out = reportedAlertJSON{AlertJSON: AlertJSON(reported), RunID: found.ID}
	for _, result := range resultsOf(found) {
		if result.TechniqueID == reported.TechniqueID {
			out.Result = &result
		}
	}
	return out, err
}
