package sweep

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/detection/kept"
	"github.com/custody/custody/internal/platform/sleep"
)

const (
	// lookPause spaces the looks at the tables, however fast events come.
	lookPause = time.Second
	// clockCheck is the longest that a value waits which becomes live by the clock alone.
	clockCheck = 5 * time.Second
	// failurePause follows a look back that failed. The next covers its window too.
	failurePause = 10 * time.Minute
)

// Schedule starts a look back for each tenant that has kept logs, whenever values may have become live, until the context
// ends. For any other tenant it records nothing. Any number of processes may run it.
// Advanced returns a channel that is closed when the tables next move.
func (l *Lookbacks) Schedule(ctx context.Context, advanced func() <-chan struct{}) {
	// quiet has for each tenant a point up to which nothing is left to search for. That saves an event for each look.
	quiet := map[string]kept.Point{}
	for sleep.For(ctx, lookPause) == nil {
		moved := advanced()
		tenants, now, err := l.Tables.TenantsWithLogs(ctx)
		for _, tenant := range tenants {
			err = errors.Join(err, l.startIfDue(ctx, tenant, now, quiet))
		}
		if err != nil && ctx.Err() == nil {
			l.Sweeps.Logger.Warn("a search of the kept logs could not be started, and will be tried again", "error", err)
		}
		var clock <-chan time.Time
		if len(tenants) > 0 || err != nil {
			clock = time.After(clockCheck - lookPause)
		}
		select {
		case <-moved:
		case <-clock:
		case <-ctx.Done():
		}
	}
}

func (l *Lookbacks) startIfDue(ctx context.Context, tenant kept.Tenant, now kept.Point, quiet map[string]kept.Point) error {
	after, free := searchedUpTo(tenant, now.Time)
	if !free {
		return nil
	}
	after = after.Later(quiet[tenant.ID])
	change, err := l.Tables.ChangeIn(ctx, tenant.ID, kept.Window{After: after, UpTo: now})
	if err != nil {
		return err
	}
	if change == kept.NoValues {
		quiet[tenant.ID] = now
		return nil
	}
	request := events.LookbackRequested{
		JobID: commands.DerivedID(cmp.Or(tenant.JobID, tenant.ID), events.KindLookback), After: after.Sequence, AfterTime: after.Time.UTC(),
	}
	_, err = l.Sweeps.Store.Append(ctx, auth.System(tenant.ID), events.JobStream(request.JobID), eventlog.NoStream, request)
	if errors.Is(err, eventlog.ErrConflict) {
		return nil // another process has asked
	}
	return err
}

// searchedUpTo returns the point up to which every value that became live has met the tenant's kept logs,
// and whether a look back may begin.
func searchedUpTo(tenant kept.Tenant, now time.Time) (_ kept.Point, free bool) {
	switch tenant.Status {
	case "":
		return tenant.Oldest, true
	case events.JobSuccess:
		return tenant.Oldest.Later(tenant.Window.UpTo), true
	case events.JobFailed, events.JobCancelled:
		return tenant.Oldest.Later(tenant.Window.After), now.Sub(tenant.Window.UpTo.Time) >= failurePause
	}
	return kept.Point{}, false
}
