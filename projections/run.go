package projections

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/redteam/exercise"
)

func (b *batch) run(e event) {
	// The id and the time are $1 and $2.
	update := func(runID, set string, args ...any) {
		b.exec(`UPDATE run SET changed_at = greatest(changed_at, $2)`+set+` WHERE id = $1`, append([]any{runID, e.Time}, args...)...)
	}
	// The status, the error and the time are $1 to $3.
	end := func(status, cause, which string, args ...any) {
		b.exec(`UPDATE run SET status = $1, error = $2, completed_at = $3, changed_at = greatest(changed_at, $3) WHERE completed_at IS NULL`+which,
			append([]any{status, stix.Printable(cause), e.Time}, args...)...)
	}
	switch d := e.Event.(type) {
	case events.RunQueued:
		var probe []byte
		if d.Probe != nil {
			probe = asJSON(d.Probe)
		}
		b.exec(`INSERT INTO run VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $3)`, d.RunID, e.Sequence, e.Time,
			d.ScenarioID, d.ScenarioName, d.TechniqueIDs, d.TriggeredBy, e.Actor, d.DryRun, d.TokenID, d.InvestigationID, probe)
	case events.RunStarted:
		update(d.RunID, `, status = 'running', started_at = $2`)
	case events.StepAuthorized:
		update(d.RunID, `, token = $3`, d.TokenID)
	case events.StepStarted:
		update(d.RunID, `, begun = $3`, d.Step)
	case events.StepFinished:
		b.exec(`INSERT INTO step VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)`, d.RunID, d.Step, d.ResultID, e.Sequence, d.ExecutedAt,
			d.TechniqueID, d.Tactic, d.Status, stix.Printable(d.Error), detections(d.Rules), asJSON(d.Findings), asJSON(d.Evidence))
		update(d.RunID, ``)
	case events.AlertReported:
		b.exec(`INSERT INTO alert VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`, d.RunID, d.TechniqueID, d.Source, d.AlertID, e.Sequence)
		update(d.RunID, ``)
	case events.DrillOpened:
		b.exec(`INSERT INTO drill VALUES ($1, $2, $3)`, d.DrillID, d.RunID, d.Step)
	case events.DrillVisited:
		b.exec(`UPDATE drill SET visits = visits + 1 WHERE id = $1`, d.DrillID)
		update(d.RunID, ``)
	case events.RunEnded:
		end(d.Status, d.Error, ` AND id = $4`, d.RunID)
	case events.EngagementKilled:
		end(exercise.Killed, "", ``)
	}
}

func detections(rules []events.MatchedRule) []exercise.Detection {
	found := make([]exercise.Detection, len(rules))
	for i, rule := range rules {
		found[i] = exercise.Detection{Kind: exercise.ByRule, ID: rule.RuleID, Name: rule.Name}
	}
	return found
}

func asJSON(part any) []byte {
	text, _ := json.Marshal(part, jsontext.PreserveRawStrings(true)) // it was decoded from an event's JSON
	return text
}
