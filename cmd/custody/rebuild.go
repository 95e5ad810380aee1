package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

type rebuildCommand struct {
	Force  bool       `env:"-" help:"Swap the new read models in even if some events could not be applied."`
	Stores storeFlags `embed:""`
}

// Run builds the read models again. A server that is running goes on answering meanwhile.
func (c *rebuildCommand) Run(ctx context.Context) error {
	s, err := c.Stores.openExisting(ctx)
	defer s.close()
	if err != nil {
		return err
	}
	start, bar := time.Now(), progressBar("rebuilding", "events", s.projector.Expected(ctx))
	events, err := s.projector.Rebuild(ctx, c.Force, func(sequence int64) {
		if total := bar.GetMax64(); total > 0 && sequence > total {
			bar.ChangeMax64(sequence)
		}
		_ = bar.Set64(sequence) // a bar that cannot be drawn is no reason to stop
	})
	_ = bar.Finish()
	if err != nil {
		return err
	}
	fmt.Printf("Rebuilt the read models from %d events in %s.\n", events, time.Since(start).Round(time.Millisecond))

	if ctx, err = s.project(ctx); err != nil {
		return err
	}
	status, err := s.queries.Status(ctx)
	if err == nil && status.ParkedTotal > 0 {
		return fmt.Errorf("%d events are parked; the table custody_read.parked has the causes", status.ParkedTotal)
	}
	return err
}

// progressBar draws on a terminal only. A total of 0 is unknown.
func progressBar(doing, unit string, total int64) *progressbar.ProgressBar {
	if total == 0 {
		total = -1
	}
	return progressbar.NewOptions64(total,
		progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))), progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetDescription(doing), progressbar.OptionSetItsString(unit), progressbar.OptionShowIts(),
		progressbar.OptionShowCount(), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
}
