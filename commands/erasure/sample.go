package erasure

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/job"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/platform/sleep"
)

// stagePoll spaces the looks at an analysis that has yet to end its stage.
const stagePoll = 200 * time.Millisecond

// SampleTables is what the read models know of analyses, once they hold all that has been appended.
type SampleTables interface {
	// SampleErasure returns what erases a tenant's analyses of the same bytes as one. It refuses one that is unknown or erased.
	SampleErasure(ctx context.Context, tenant, analysisID string) (events.ErasureMade, error)
	// ExpiredSamples returns, by tenant, what erases some of the uploads that came before a time.
	ExpiredSamples(ctx context.Context, before time.Time) (map[string]events.ErasureMade, error)
	// RestOfErasure returns what an erasure of analyses should cover and does not.
	RestOfErasure(ctx context.Context, tenant string, e events.ErasureMade) (events.ErasureMade, error)
	// RunningAnalysisJobs returns the jobs of some analyses that a worker has begun and not ended.
	RunningAnalysisJobs(ctx context.Context, analysisIDs []string) ([]string, error)
}

// EraseSample erases all the analyses of some bytes in the caller's tenant, with all that they hold.
func (c *Commands) EraseSample(ctx context.Context, by auth.Principal, analysisID, reason string) (Made, error) {
	analysisID, badID := input.UUID("analysis_id", analysisID)
	reason, badReason := input.Required("reason", reason, maxReason)
	if err := cmp.Or(badID, badReason); err != nil {
		return Made{}, err
	}
	erasure, err := c.Samples.SampleErasure(ctx, by.Tenant, analysisID)
	return c.make(ctx, by, erasure, reason, err)
}

// finishAnalyses deletes the blobs of an erasure of analyses, and erases what that did not cover until nothing is left.
// Each further erasure has a job of its own, which finishes it if this one is interrupted.
func (c *Commands) finishAnalyses(ctx context.Context, by auth.Principal, first events.ErasureMade) (err error) {
	for next := first; ; {
		if err := c.awaitStages(ctx, next.AnalysisIDs); err != nil {
			return err
		}
		if err := c.deleteBlobs(ctx, next.Hashes); err != nil {
			return err
		}
		if next, err = c.Samples.RestOfErasure(ctx, by.Tenant, first); err != nil {
			return err
		} else if len(next.AnalysisIDs) == 0 {
			return c.blobs.SweepSpool() // a process that was killed may have left a copy there
		}
		next.ErasureID, next.JobID, next.Reason = uuid.NewString(), uuid.NewString(), first.Reason
		if _, err := c.store.Append(ctx, by, events.ErasureStream(next.ErasureID), eventlog.NoStream, next); err != nil {
			return err
		}
	}
}

// awaitStages returns once no worker is at any of some erased analyses. A job that is claimed later ends before its first stage.
// It does not cancel them: a stage that is cut short may have stored bytes that no event names, and no erasure could find.
func (c *Commands) awaitStages(ctx context.Context, analysisIDs []string) error {
	running, err := c.Samples.RunningAnalysisJobs(ctx, analysisIDs)
	for err == nil && len(running) > 0 {
		var state job.State
		if state, err = job.Load(ctx, c.store.Log, running[0]); state.LeaseUntil.After(commands.Now()) {
			err = sleep.For(ctx, stagePoll)
		} else {
			running = running[1:]
		}
	}
	return err
}
