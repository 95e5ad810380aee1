package erasure

import (
	"context"
	"log/slog"
	"time"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/sleep"
)

// ExpireLogs erases the batches that are older than the retention, until the context ends. Any number of processes may run it.
// It looks a hundred times within the retention, but at most every 2 seconds and at least every 10 minutes, so that one event covers many.
func (c *Commands) ExpireLogs(ctx context.Context, retention time.Duration, logger *slog.Logger) {
	const shortest, longest = 2 * time.Second, 10 * time.Minute
	for pause := shortest; sleep.For(ctx, pause) == nil; pause = min(max(retention/100, shortest), longest) {
		if err := c.eraseBefore(ctx, commands.Now().Add(-retention)); err != nil && ctx.Err() == nil {
			logger.Warn("the logs that have expired could not be erased, and will be tried again", "error", err)
		}
	}
}

func (c *Commands) eraseBefore(ctx context.Context, cutoff time.Time) error {
	for {
		expired, err := c.tables.ExpiredBatches(ctx, cutoff)
		if err != nil || len(expired) == 0 {
			return err
		}
		for tenant, erasure := range expired {
			if _, err := c.make(ctx, auth.System(tenant), erasure, "--log-retention", nil); err != nil {
				return err
			}
		}
	}
}
