package verdict

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/custody/custody/commands/alert"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/detection/kept"
	"github.com/custody/custody/internal/platform/sleep"
	"github.com/custody/custody/internal/samples/analysis"
)

const (
	// lookPause spaces the looks at the tables, however fast events come. A look that took long is followed by as long again.
	lookPause = 500 * time.Millisecond
	// clockCheck is the longest that a value waits which becomes live by the clock alone.
	clockCheck = 5 * time.Second
	// casesAtOnce is how many analyses have their values looked up together.
	casesAtOnce = 100
)

// Review keeps the verdicts true to the indicators, and raises the alerts of malicious uploads, until the context ends.
// It records only what has changed, and so begins by going through them all. Any number of processes may run it.
// Advanced returns a channel that is closed when the tables next move.
func (c *Commands) Review(ctx context.Context, advanced func() <-chan struct{}) {
	reviewed, allReviewed := map[string]progress{}, kept.Point{}
	for pause := lookPause; sleep.For(ctx, pause) == nil; {
		moved, began := advanced(), time.Now()
		tenants, now, err := c.Tables.TenantsToReview(ctx, allReviewed)
		for _, tenant := range tenants {
			var failure error
			reviewed[tenant], failure = c.reviewUpTo(ctx, tenant, reviewed[tenant], now)
			err = errors.Join(err, failure)
		}
		if err == nil {
			allReviewed = now
		} else if ctx.Err() == nil {
			c.Logger.Warn("the verdicts on samples could not be reviewed, and will be again", "error", err)
		}
		pause = max(lookPause, time.Since(began))
		var clock <-chan time.Time
		if len(reviewed) > 0 || err != nil {
			clock = time.After(clockCheck - lookPause)
		}
		select {
		case <-moved:
		case <-clock:
		case <-ctx.Done():
		}
	}
}

// progress is how far a tenant's verdicts have been reviewed.
type progress struct {
	upTo kept.Point
	// failed are tried again with the next window, so that one which always fails does not have all the others repeated.
	failed []string
}

func (c *Commands) reviewUpTo(ctx context.Context, tenant string, before progress, now kept.Point) (progress, error) {
	ids, err := c.Tables.VerdictsToReview(ctx, tenant, kept.Window{After: before.upTo, UpTo: now})
	if err != nil {
		return before, err
	}
	ids = append(ids, before.failed...)
	slices.Sort(ids)
	after := progress{upTo: now}
	for some := range slices.Chunk(slices.Compact(ids), casesAtOnce) {
		if failure := c.reviewCases(ctx, auth.System(tenant), some); failure != nil {
			after.failed, err = append(after.failed, some...), failure
		}
	}
	return after, err
}

// reviewCases goes on after one that fails, so that a lost blob holds up no other verdict.
func (c *Commands) reviewCases(ctx context.Context, by auth.Principal, ids []string) error {
	cases, err := c.Tables.Cases(ctx, by.Tenant, ids)
	if err != nil {
		return err
	}
	var alerts []alert.Finding
	for _, one := range cases {
		changed, failure := c.reviewCase(ctx, by, one)
		// A verdict that has changed is in the next window.
		if failure == nil && !changed && deservesAlert(one.Record) {
			var finding alert.Finding
			if finding, failure = c.finding(ctx, one.Record); failure == nil {
				alerts = append(alerts, finding)
			}
		}
		err = errors.Join(err, failure)
	}
	_, failure := c.Alerts.Raise(ctx, by, alerts)
	return errors.Join(err, failure)
}

// reviewCase leaves an analysis that is still running to its job, and to the window in which it ends.
func (c *Commands) reviewCase(ctx context.Context, by auth.Principal, one analysis.Case) (changed bool, _ error) {
	if one.CompletedAt == nil {
		return false, nil
	}
	sandboxed, err := c.sandboxed(ctx, one.Record)
	if errors.Is(err, analysis.ErrErased) {
		return false, nil // what the sandbox said can no longer be read, so its verdict stands
	} else if err != nil {
		return false, err
	}
	reasons, changed := one.Review(sandboxed)
	if !changed {
		return false, nil
	}
	return true, c.record(ctx, by, one.Record, reasons, events.FilingRequested{AnalysisID: one.ID, JobID: uuid.NewString()})
}
