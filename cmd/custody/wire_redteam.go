package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/custody/custody/commands/engagement"
	"github.com/custody/custody/commands/run"
	"github.com/custody/custody/commands/scenario"
	"github.com/custody/custody/commands/work"
	"github.com/custody/custody/http/redteam"
	"github.com/custody/custody/internal/redteam/emulate"
)

type redTeamFlags struct {
	// A gate that a variable could open would be the same gate as the second.
	RedteamPhase2 bool          `name:"redteam-phase2" env:"-" help:"Open gate 1 for the gated techniques. Gate 2 is REDTEAM_PHASE2_UNLOCK, and gate 3 a token."`
	IntelInterval time.Duration `default:"5m" help:"How often scenarios are made from new intelligence (0: only on request)."`
	IntelAutoRun  bool          `help:"Run each scenario that intelligence makes."`
}

func (app *application) wireRedTeam(ctx context.Context, f redTeamFlags) error {
	if f.IntelInterval < 0 {
		return errors.New("--intel-interval must be 0 or more")
	}
	gates := engagement.Gates{Flag: f.RedteamPhase2, Unlock: os.Getenv("REDTEAM_PHASE2_UNLOCK") != ""}
	runs := &run.Commands{
		Store: app.store, Engagement: engagement.New(app.store, gates), Scenarios: scenario.New(app.store),
		Investigations: app.investigations, Records: app.queries, AutoRun: f.IntelAutoRun,
	}
	if err := runs.Scenarios.EnsureStarters(ctx); err != nil && app.guest == nil { // a replay shows the scenarios that it has
		return fmt.Errorf("save the starter scenarios: %w", err)
	}
	host := emulate.NewHost(app.dir.Scratch())
	if err := host.Sweep(); err != nil {
		return fmt.Errorf("remove the decoys of a run that was cut short: %w", err)
	}

	app.apis.Root = append(app.apis.Root, &redteam.Drills{Queries: app.queries, Engagement: runs.Engagement})
	killKey := strings.TrimSpace(os.Getenv("REDTEAM_KILL_KEY"))
	app.apis.RedTeam = append(app.apis.RedTeam, &redteam.RedTeam{
		Queries: app.queries, Scenarios: runs.Scenarios, Runs: runs, Engagement: runs.Engagement,
		KillKey: killKey, Replay: app.guest != nil,
	})
	emulation := work.Emulation{
		Engagement: runs.Engagement, Ingests: app.ingests, Records: app.queries, Host: host, Engines: app.ruleEngines,
	}
	app.jobs = append(app.jobs, emulation.Run(), emulation.Filing())
	if app.guest != nil {
		return nil
	}
	if err := runs.Engagement.RecordGates(ctx, killKey != ""); err != nil {
		return fmt.Errorf("record the gates: %w", err)
	}
	app.loops = append(app.loops, runs.Engagement.Watch, func(ctx context.Context) error {
		runs.IngestIntelEvery(ctx, f.IntelInterval, app.logger)
		return nil
	})
	return nil
}
