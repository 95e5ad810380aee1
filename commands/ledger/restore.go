package ledger

import (
	"context"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/job"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/jobqueue"
)

// Restored ends a restore. The installation that made the backup went on after it, so a token may have been
// revoked since, and an unfinished analysis may have run its sample. Neither may come back to life here.
func Restored(ctx context.Context, store *commands.Store, restored events.LogRestored, analyses []jobqueue.Unfinished) error {
	by := auth.System(auth.DefaultTenant)
	kill := events.EngagementKilled{Reason: "the installation was restored from a backup"}
	if _, err := store.Append(ctx, by, events.EngagementStream, eventlog.AnyRevision, kill); err != nil {
		return err
	}
	for _, unfinished := range analyses {
		state, err := job.Load(ctx, store.Log, unfinished.JobID)
		if err != nil {
			return err
		}
		failure := state.Fail("it was unfinished in the backup that was restored, and may have run its sample since; submit the sample again")
		if _, err := store.Append(ctx, by.In(unfinished.Tenant), events.JobStream(state.ID), state.Revision, failure...); err != nil {
			return err
		}
	}
	_, err := store.Append(ctx, by, events.LogStream, eventlog.AnyRevision, restored)
	return err
}
