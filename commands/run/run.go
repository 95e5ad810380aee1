// Package run asks for emulation runs, by hand, as probes and from intelligence, and takes the alerts that they raised.
package run

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/engagement"
	"github.com/custody/custody/commands/investigation"
	"github.com/custody/custody/commands/scenario"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/redteam/emulate"
	"github.com/custody/custody/internal/redteam/exercise"
)

const maxLabel = 200

// Records reads what is harmless to see a moment late.
type Records interface {
	Run(ctx context.Context, id string) (exercise.Run, error)
	// NewSources returns the intelligence that no feed has yet, as it stands.
	NewSources(ctx context.Context) ([]exercise.Source, error)
}

// Commands starts and stops runs.
type Commands struct {
	Store          *commands.Store
	Engagement     *engagement.Commands
	Scenarios      *scenario.Commands
	Investigations *investigation.Commands
	Records        Records
	// AutoRun runs each scenario that intelligence makes.
	AutoRun bool
}

// Trigger is how a caller wants a scenario run.
type Trigger struct {
	TriggeredBy, InvestigationID string
	DryRun                       bool
}

// Start queues a run of a scenario, behind urgent probes, and returns it as it was queued.
func (c *Commands) Start(ctx context.Context, by auth.Principal, scenarioID string, t Trigger) (exercise.Run, error) {
	s, err := c.Scenarios.Runnable(ctx, scenarioID)
	if err != nil {
		return exercise.Run{}, err
	}
	run := events.RunQueued{
		ScenarioID: s.ScenarioID, ScenarioName: s.Name, TechniqueIDs: s.TechniqueIDs, DryRun: t.DryRun, Priority: len(priorities()) - 1,
	}
	if run.TriggeredBy, err = input.Bounded("triggered_by", cmp.Or(strings.TrimSpace(t.TriggeredBy), "manual"), maxLabel); err != nil {
		return exercise.Run{}, err
	}
	if run.InvestigationID, err = c.target(ctx, by, t.InvestigationID); err != nil {
		return exercise.Run{}, err
	}
	return c.queue(ctx, by, run)
}

// target checks the investigation, if any, that a run's results are to be filed in.
func (c *Commands) target(ctx context.Context, by auth.Principal, text string) (string, error) {
	if strings.TrimSpace(text) == "" {
		return "", nil
	}
	id, err := input.UUID("investigation_id", text)
	if err != nil {
		return "", err
	}
	into, err := c.Investigations.Load(ctx, id)
	if err != nil {
		return "", err
	}
	return id, into.MayUpdate(by)
}

func (c *Commands) queue(ctx context.Context, by auth.Principal, run events.RunQueued) (exercise.Run, error) {
	run.RunID = commands.NewID(ctx)
	gated := slices.ContainsFunc(run.TechniqueIDs, func(id string) bool {
		t, _ := emulate.Find(id)
		return t.Gated
	})
	tokenID, at, err := c.Engagement.Queue(ctx, by, run, gated && !run.DryRun)
	return exercise.Run{
		ID: run.RunID, ScenarioID: run.ScenarioID, ScenarioName: run.ScenarioName, TechniqueIDs: run.TechniqueIDs, Status: exercise.Queued,
		TriggeredBy: run.TriggeredBy, RequestedBy: by.Actor, DryRun: run.DryRun, TokenID: tokenID, InvestigationID: run.InvestigationID, QueuedAt: at,
	}, err
}

// Cancel ends a run that is queued or running. A step in flight is cut short.
func (c *Commands) Cancel(ctx context.Context, by auth.Principal, id string) error {
	err := c.Engagement.End(ctx, by, events.RunEnded{RunID: id, Status: exercise.Cancelled})
	if !errors.Is(err, engagement.ErrOver) {
		return err
	}
	run, err := c.Records.Run(ctx, id)
	return cmp.Or(err, fault.Conflict("the run has already ended, with the status %s", run.Status))
}
