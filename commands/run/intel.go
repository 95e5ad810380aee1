package run

import (
	"context"
	"log/slog"
	"time"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/scenario"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// IngestIntel makes a feed of each source that is new or has changed, and returns those that this call made.
func (c *Commands) IngestIntel(ctx context.Context, by auth.Principal) (made []scenario.Feed, err error) {
	sources, err := c.Records.NewSources(ctx)
	if err != nil {
		return nil, err
	}
	for _, source := range commands.Remember(ctx, sources) {
		feed, err := c.Scenarios.Feed(ctx, by, source)
		if err != nil {
			return made, err
		} else if feed == nil {
			continue
		}
		made = append(made, *feed)
		if !c.AutoRun || feed.ScenarioID == "" {
			continue
		}
		// Under the kill switch, or with a full queue, the scenario is kept and is not run.
		_, err = c.Start(ctx, by, feed.ScenarioID, Trigger{TriggeredBy: "intel_event"})
		if kind := fault.KindOf(err); err != nil && kind != fault.KindConflict && kind != fault.KindThrottled {
			return made, err
		}
	}
	return made, nil
}

// IngestIntelEvery ingests on a schedule until the context ends, and with an interval of 0 never.
// Any number of processes may.
func (c *Commands) IngestIntelEvery(ctx context.Context, interval time.Duration, logger *slog.Logger) {
	for ticks := time.Tick(interval); ; {
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
		if _, err := c.IngestIntel(ctx, auth.System(auth.DefaultTenant)); err != nil && ctx.Err() == nil {
			logger.Warn("the scheduled intel ingest failed, and will be tried at the next interval", "error", err)
		}
	}
}
