package main

import (
	"context"
	"fmt"
	"io"

	"github.com/custody/custody/internal/storage/atomicfile"
	"github.com/custody/custody/queries"
)

type backupCommand struct {
	File   string     `arg:"" help:"The file to write. It holds the secrets, so keep it as you keep them."`
	Stores storeFlags `embed:""`
}

// Run writes all that was acknowledged before it began. A server that is running goes on meanwhile.
func (c *backupCommand) Run(ctx context.Context) error {
	ctx, s, err := c.Stores.openToWrite(ctx)
	defer s.close()
	if err != nil {
		return err
	}
	// An erasure that is made after the checkpoint must not take a blob which the backup has to hold.
	return s.blobLocks().UsingAll(ctx, func() error { return c.write(ctx, s) })
}

func (c *backupCommand) write(ctx context.Context, s *stores) error {
	checkpoint, err := s.sealer.Checkpoint(ctx)
	if err != nil {
		return err
	}
	secrets, err := s.dir.Secrets()
	if err != nil {
		return err
	}
	bar := newProgress("backing up", "events")
	err = atomicfile.WriteFile(c.File, func(w io.Writer) error {
		return s.queries.WritePack(ctx, w, checkpoint, queries.PackOptions{Secrets: secrets, Progress: bar.set})
	})
	bar.finish()
	if err != nil {
		return fmt.Errorf("no backup was written: %w", err)
	}
	fmt.Printf("Backed up the log, the blobs and the secrets to %s, up to this checkpoint:\n\n%s", c.File, checkpoint)
	return nil
}
