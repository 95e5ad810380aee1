package work

import (
	"context"
	"fmt"
	"time"

	"github.com/custody/custody/commands/internal/runner"
	"github.com/custody/custody/commands/rule"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/detection/rules"
	"github.com/custody/custody/internal/detection/rules/facts"
	"github.com/custody/custody/internal/platform/fault"
)

// Library reads rules, and the ingests that they judge.
type Library interface {
	RuleVersion(ctx context.Context, tenant, id string, version int) (rules.Rule, error)
	RulesFor(ctx context.Context, tenant, ingestID string) ([]rules.Rule, error)
	Ingested(ctx context.Context, tenant, ingestID string) rules.Source
	PastIngests(ctx context.Context, tenant string, since, until time.Time) ([]rules.Ingest, error)
}

// RuleTest judges a fixture, and says why.
func RuleTest(library Library, engines *rules.Engines, tests *rule.Commands) Kind {
	return RuleTestWithSamples(library, engines, tests, nil)
}

// RuleTestWithSamples is RuleTest, and also scans a sample with a YARA rule.
func RuleTestWithSamples(library Library, engines *rules.Engines, tests *rule.Commands, samples *SampleScans) Kind {
	return runner.NewKind(events.KindRuleTest, func(ctx context.Context, j *Job, request events.RuleTestRequested) (Done, error) {
		var r rules.Rule
		var err error
		running := fmt.Sprintf("running version %d", request.Version)
		if request.Engine == "" {
			r, err = loadValidRule(ctx, library, j, request.RuleID, request.Version)
		} else {
			running = "running the unsaved text"
			r, err = validUnsavedRule(ctx, tests, request)
		}
		if err != nil {
			return Done{}, err
		}
		if err := j.Step(ctx, Step{Progress: 0.1, Message: running}); err != nil {
			return Done{}, err
		}
		if r.Engine == rules.YARA {
			return samples.test(ctx, j, r, request.AnalysisID)
		}
		verdict, err := judgeOne(ctx, engines, r, tests.Fixture(ctx, request), true)
		return Done{Result: verdict}, err
	})
}

// loadValidRule fails a job whose rule has diagnostics.
func loadValidRule(ctx context.Context, library Library, j *Job, id string, version int) (rules.Rule, error) {
	r, err := library.RuleVersion(ctx, j.Request.Tenant, id, version)
	if err == nil && len(r.Diagnostics) > 0 {
		err = fault.Invalid("%s", rules.Explain(r.Diagnostics))
	}
	return r, err
}

// validUnsavedRule goes by its job's id, so that no engine can take it for a version that it has compiled.
func validUnsavedRule(ctx context.Context, tests *rule.Commands, request events.RuleTestRequested) (rules.Rule, error) {
	diagnostics, err := tests.Check(ctx, request.Engine, request.Body)
	if err == nil && len(diagnostics) > 0 {
		err = fault.Invalid("%s", rules.Explain(diagnostics))
	}
	return rules.Rule{ID: request.JobID, Engine: request.Engine, Body: request.Body}, err
}

// judgeOne makes the rule's own failure the job's.
func judgeOne(
	ctx context.Context, engines *rules.Engines, r rules.Rule, source rules.Source, detailed bool,
) (facts.Verdict, error) {
	verdicts, err := engines.Judge(ctx, []rules.Rule{r}, source, detailed)
	if err != nil {
		return facts.Verdict{}, err
	} else if verdicts[0].Error != "" {
		return facts.Verdict{}, fault.Invalid("%s", verdicts[0].Error)
	}
	return verdicts[0], nil
}
