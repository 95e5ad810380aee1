package polling

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/internal/platform/sleep"
)

// scheduleCheck is the longest that a poll starts after its time.
const scheduleCheck = 5 * time.Second

// Schedule starts each poll whose time has come, until the context ends. Any number of processes may run it.
// However many polls were missed while none did, one is made.
func (p *Polls) Schedule(ctx context.Context, logger *slog.Logger) {
	for sleep.For(ctx, scheduleCheck) == nil {
		if err := p.startDue(ctx); err != nil && ctx.Err() == nil {
			logger.Warn("the polls that are due could not be started, and will be tried again", "error", err)
		}
	}
}

func (p *Polls) startDue(ctx context.Context) error {
	due, err := p.Tables.DueSources(ctx, commands.Now())
	for id, tenant := range due {
		err = errors.Join(err, p.Sources.PollIfDue(ctx, tenant, id))
	}
	return err
}
