package main

import (
	"context"
	"time"
)

// upgradeReportEvery spaces the lines of an upgrade's progress, for whoever reads the log and has no bar.
const upgradeReportEvery = 5 * time.Second

// upgrade rebuilds the read models that are not this release's, and shows how far it is.
func (s *stores) upgrade(ctx context.Context) error {
	bar, total := newProgress("upgrading", "events"), s.projector.Expected(ctx)
	defer bar.finish()
	var reported time.Time
	return s.projector.Upgrade(ctx, func(sequence int64) {
		bar.set(sequence, total)
		if time.Since(reported) >= upgradeReportEvery {
			s.logger.Info("rebuilding the read models", "events_done", sequence, "events", max(total, sequence))
			reported = time.Now()
		}
	})
}
