package erasure

import (
	"context"
	"log/slog"
	"time"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/sleep"
)

// ExpireLogs erases the batches that are older than the retention, until the context ends. Any number of processes may run it.
func (c *Commands) ExpireLogs(ctx context.Context, retention time.Duration, logger *slog.Logger) {
	c.expire(ctx, expiry{"--log-retention", c.tables.ExpiredBatches}, retention, logger)
}

// ExpireSamples is [Commands.ExpireLogs] for uploads, with all that they hold.
func (c *Commands) ExpireSamples(ctx context.Context, retention time.Duration, logger *slog.Logger) {
	c.expire(ctx, expiry{"--sample-retention", c.Samples.ExpiredSamples}, retention, logger)
}

// expiry finds what is past one retention. Its flag is the reason of the erasures.
type expiry struct {
	flag string
	find func(ctx context.Context, before time.Time) (map[string]events.ErasureMade, error)
}

// expire looks a hundred times within the retention, but at most every 2 seconds and at least every 10 minutes, so that one event covers many.
func (c *Commands) expire(ctx context.Context, of expiry, retention time.Duration, logger *slog.Logger) {
	const shortest, longest = 2 * time.Second, 10 * time.Minute
	for pause := shortest; sleep.For(ctx, pause) == nil; pause = min(max(retention/100, shortest), longest) {
		if err := c.eraseBefore(ctx, of, commands.Now().Add(-retention)); err != nil && ctx.Err() == nil {
			logger.Warn("what has expired could not be erased, and will be tried again", "flag", of.flag, "error", err)
		}
	}
}

func (c *Commands) eraseBefore(ctx context.Context, of expiry, cutoff time.Time) error {
	for {
		expired, err := of.find(ctx, cutoff)
		if err != nil || len(expired) == 0 {
			return err
		}
		for tenant, erasure := range expired {
			if _, err := c.make(ctx, auth.System(tenant), erasure, of.flag, nil); err != nil {
				return err
			}
		}
	}
}
