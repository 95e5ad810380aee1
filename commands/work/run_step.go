package work

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/internal/runner"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/detection/rules"
	"github.com/custody/custody/internal/intel/attack"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/stix/author"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/redteam/emulate"
	"github.com/custody/custody/internal/redteam/exercise"
)

// newStepResult starts the record of a step.
func (r runJob) newStepResult(step int) events.StepFinished {
	id := r.queued.TechniqueIDs[step-1]
	ours, _ := emulate.Find(id)
	theirs, _ := attack.Find(id)
	return events.StepFinished{
		RunID: r.ID, ResultID: commands.DerivedID(r.ID, strconv.Itoa(step)), Step: step, ExecutedAt: commands.Now(),
		TechniqueID: id, Tactic: cmp.Or(ours.Tactic, cmp.Or(theirs.Tactics...), "unknown"),
	}
}

// runStep runs a step if it may, and has the rules judge what it did.
func (r runJob) runStep(ctx context.Context, step int) (events.StepFinished, error) {
	result := r.newStepResult(step)
	// Even a step that touches nothing is not taken by a run that is over.
	skip := func(status, why string) (events.StepFinished, error) {
		result.Status, result.Error = status, why
		return result, r.Engagement.Start(ctx, r.Requester(), r.ID)
	}
	t, known := emulate.Find(result.TechniqueID)
	switch {
	case !known:
		return skip(exercise.Errored, result.TechniqueID+" is not in the catalogue, and nothing there stands in for it")
	case r.queued.DryRun:
		return skip(exercise.DryRun, "the run asked for dry_run")
	}
	outcome, err := r.runOnHost(ctx, t, result)
	if fault.KindOf(err) == fault.KindForbidden {
		return skip(exercise.DryRun, "the step is gated and not authorised: "+fault.Message(err))
	} else if err != nil {
		return result, err
	}
	result.Status, result.Error = outcome.Status, runner.CutText(outcome.Error)
	for _, finding := range outcome.Findings {
		result.Findings = append(result.Findings, author.Object(finding).JSON())
	}
	for _, observable := range outcome.Evidence {
		result.Evidence = append(result.Evidence, observable.JSON())
	}
	if result.Status == exercise.Success || result.Status == exercise.Partial {
		if err := r.judge(ctx, &result); err != nil {
			// Neither a gap nor coverage: nobody looked.
			result.Status, result.Error = exercise.Errored, "the step ran, but the rules could not judge it: "+fault.Message(err)
		}
	}
	return result, nil
}

func (r runJob) runOnHost(ctx context.Context, t emulate.Technique, result events.StepFinished) (emulate.Outcome, error) {
	settings, err := t.Settings(cmp.Or(r.queued.Probe, &events.Probe{}).SuggestedParams)
	if err != nil {
		return emulate.Outcome{}, err
	}
	step, opens := emulate.Step{ID: result.ResultID, TechniqueID: t.ID, Settings: settings}, []events.Event(nil)
	if t.ID == emulate.Drill {
		drill := events.DrillOpened{
			DrillID: strings.ToLower(rand.Text()), RunID: r.ID, Step: result.Step,
			ClosesAt: commands.Now().Add(time.Duration(settings["open_hours"]) * time.Hour),
		}
		step.DrillPath, opens = "/drill/"+drill.DrillID, []events.Event{drill}
	}
	started := events.StepStarted{RunID: r.ID, Step: result.Step, TechniqueID: t.ID, Gated: t.Gated}
	allowed, stop, err := r.Engagement.Begin(ctx, r.Requester(), started, opens...)
	if err != nil {
		return emulate.Outcome{}, err
	}
	defer stop()
	return r.Host.Run(allowed, step), nil
}

// judge asks the active rules. A rule that fails detects nothing, as it would in earnest, and the result says so.
func (r runJob) judge(ctx context.Context, result *events.StepFinished) error {
	active, err := r.Records.ActiveRules(ctx, r.Request.Tenant)
	if err != nil || len(active) == 0 {
		return err
	}
	evidence := make([]*stix.Object, len(result.Evidence))
	for i, observable := range result.Evidence {
		if evidence[i], err = stix.Parse(observable); err != nil {
			return err
		}
	}
	verdicts, err := r.Engines.Judge(ctx, active, rules.Standalone(evidence), false)
	for i, verdict := range verdicts {
		rule := active[i]
		if verdict.Error != "" {
			result.Error = cmp.Or(result.Error, fmt.Sprintf("the rule %q gave no verdict: %s", rule.Name, verdict.Error))
		} else if verdict.Matched {
			result.Status = exercise.Detected
			result.Rules = append(
				result.Rules, events.MatchedRule{RuleID: rule.ID, Version: rule.Version, Name: rule.Name},
			)
		}
	}
	return err
}
