package run

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/redteam/emulate"
	"github.com/custody/custody/internal/redteam/exercise"
)

// Alert is a detection as a SIEM or a person reports it. Without DetectedAt it is dated now.
type Alert struct{ TechniqueID, Source, AlertID, DetectedAt string }

// Report records an alert, and returns it as it was understood. The same alert twice counts once.
func (c *Commands) Report(ctx context.Context, by auth.Principal, runID string, alert Alert) (Alert, error) {
	run, err := c.Records.Run(ctx, runID)
	if err != nil {
		return Alert{}, err
	}
	now := commands.Remember(ctx, commands.Now())
	reported, errs := events.AlertReported{RunID: runID, DetectedAt: now, JobID: commands.NewID(ctx)}, [4]error{}
	reported.TechniqueID, errs[0] = readTechnique(alert.TechniqueID)
	reported.Source, errs[1] = input.Required("source", alert.Source, maxLabel)
	reported.AlertID, errs[2] = input.Required("alert_id", alert.AlertID, maxLabel)
	if alert.DetectedAt != "" {
		reported.DetectedAt, errs[3] = input.Time("detected_at", alert.DetectedAt)
	}
	if err := cmp.Or(errs[:]...); err != nil {
		return Alert{}, err
	}
	if reported.TechniqueID, err = stepFor(run, reported.TechniqueID); err != nil {
		return Alert{}, err
	}
	_, err = c.Store.Append(ctx, by, events.AlertStream(runID), eventlog.AnyRevision, reported)
	return Alert{reported.TechniqueID, reported.Source, reported.AlertID, reported.DetectedAt.Format(time.RFC3339Nano)}, err
}

// stepFor refuses an alert for a step that is known not to have run: it would count as coverage.
func stepFor(run exercise.Run, techniqueID string) (string, error) {
	candidates := append(emulate.StandIns(techniqueID), techniqueID)
	step := slices.IndexFunc(run.TechniqueIDs, func(id string) bool { return slices.Contains(candidates, id) })
	if step < 0 {
		return "", fault.Invalid("technique_id: the run has no step for %s", techniqueID)
	}
	id := run.TechniqueIDs[step]
	_, known := emulate.Find(id)
	dry := step < len(run.Results) && run.Results[step].Status == exercise.DryRun
	if !known || run.DryRun || dry || (run.Ended() && step >= run.Begun) {
		return "", fault.Conflict("the step for %s did not run, so nothing can have detected it", id)
	}
	return id, nil
}
