package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/custody/custody/commands/rule"
	"github.com/custody/custody/commands/work"
	"github.com/custody/custody/http/workbench"
	"github.com/custody/custody/internal/detection/rules"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/samples/yara"
)

type ruleFlags struct {
	MaxRuleSize    input.Size    `default:"512KiB" help:"Largest body of a rule."`
	MaxFixtureSize input.Size    `default:"16MiB" help:"Largest request to test a rule."`
	RuleTimeout    time.Duration `default:"10s" help:"How long one evaluation of a rule may take."`
	RuleMemory     input.Size    `default:"512MiB" help:"How much memory one evaluation may use."`
}

func (app *application) wireRules(ctx context.Context, f ruleFlags, workers int) (err error) {
	if f.RuleTimeout < 100*time.Millisecond || f.RuleMemory < 128*input.MiB {
		return errors.New("--rule-timeout must be 100ms or more, and --rule-memory 128MiB or more")
	}
	// Tests, hunts and live matching each have as many slots as there are workers, and none should wait for another.
	engines, err := rules.New(rules.Options{
		Time: f.RuleTimeout, Memory: f.RuleMemory, Slots: 3 * max(workers, 1), Logger: app.logger,
	})
	if err != nil {
		return fmt.Errorf("start the rule engines: %w", err)
	}
	app.ruleEngines = engines
	app.closers = append(app.closers, func() error { engines.Close(); return nil })
	app.logger.Info("rule engines", "yaml", true, "hy", true, "prolog", engines.HasProlog(), "yara", app.yara != nil)

	commands := rule.New(app.store, app.blobs, rule.WithYARA(engines, app.yara), f.MaxRuleSize)
	if err := commands.EnsureStarters(ctx); err != nil && app.guest == nil { // a replay shows the rules that it has
		return fmt.Errorf("save the starter rules: %w", err)
	}
	app.apis.Workbench = append(
		app.apis.Workbench, &workbench.Rules{Queries: app.queries, Rules: commands, FixtureBytes: f.MaxFixtureSize},
	)
	app.jobs = append(
		app.jobs, work.RuleTestWithSamples(app.queries, engines, commands, app.sampleScans()),
		work.Match(app.queries, engines),
	)
	app.jobs = append(app.jobs, commands.ImportJob(app.queries))
	return nil
}

// wireYARA comes before the samples and the rules, which share the engine. There is none without the yara program.
func (app *application) wireYARA(f ruleFlags) (err error) {
	if app.yara, err = yara.NewEngine(f.RuleTimeout, f.RuleMemory); errors.Is(err, yara.ErrMissing) {
		return nil
	}
	return err
}

func (app *application) sampleScans() *work.SampleScans {
	return &work.SampleScans{Library: app.queries, Blobs: app.blobs, Engine: app.yara}
}
