package main

import (
	"context"
	"fmt"
	"time"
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
	start, bar, total := time.Now(), newProgress("rebuilding", "events"), s.projector.Expected(ctx)
	events, err := s.projector.Rebuild(ctx, c.Force, func(sequence int64) { bar.set(sequence, total) })
	bar.finish()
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
