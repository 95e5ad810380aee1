package main

import (
	"context"
	"fmt"

	"github.com/custody/custody/commands/ledger"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/pack"
	"github.com/custody/custody/internal/storage/signing"
)

type restoreCommand struct {
	File   string     `arg:"" help:"The backup."`
	Stores storeFlags `embed:""`
}

// Run verifies the whole backup before it writes anything, since an event store cannot take events back.
func (c *restoreCommand) Run(ctx context.Context) error {
	backup, report, err := packFlags{Pack: c.File}.verified()
	if err != nil {
		return err
	}
	defer backup.Close()
	secrets, err := backup.Secrets()
	if err != nil {
		return err
	}
	key, err := signing.Parse(secrets[signingKeySecret])
	if !backup.IsBackup() {
		return fmt.Errorf("%s is an audit pack, which holds no secrets and cannot be restored; `custody audit replay` serves it", c.File)
	} else if err != nil || key.Verifier != report.Key {
		return fmt.Errorf("%s does not hold the signing key of its log", c.File)
	}

	s, err := c.Stores.open(ctx)
	defer s.close()
	if err != nil {
		return err
	}
	if present, err := s.dir.Secrets(); err != nil {
		return err
	} else if present[signingKeySecret] != "" {
		return fmt.Errorf("%s is not empty: it holds an installation; restore into a new folder", s.dir.Path())
	}
	if err := s.loader().RequireEmpty(ctx); err != nil {
		return err
	}
	if err := s.restore(ctx, backup, report, key, secrets); err != nil {
		return fmt.Errorf("the restore is incomplete, and cannot be served; empty the target and try again: %w", err)
	}
	fmt.Printf("Restored %d events and %d blobs into %s.\nThe kill switch is active: lift it when you are ready to run emulations.\n",
		report.Tree.N, report.Blobs, s.dir.Path())
	return nil
}

func (s *stores) loader() ledger.Loader {
	return ledger.Loader{Appender: s.log, Log: s.log.Reader(), Blobs: s.blobs}
}

// load fills the empty stores from a pack and builds the read models, and returns the number of events.
func (s *stores) load(ctx context.Context, loader ledger.Loader, from *pack.Pack, total int64) (int64, error) {
	bar := newProgress("loading", "events")
	loader.Progress = func(done int64) { bar.set(done, total) }
	loaded, err := loader.Load(ctx, from)
	if bar.finish(); err != nil {
		return loaded, err
	}
	bar = newProgress("building the read models", "events")
	defer bar.finish()
	return s.projector.Rebuild(ctx, true, func(done int64) { bar.set(done, loaded) })
}

// restore writes the signing key last: without it, no server starts on a log that is only partly there.
func (s *stores) restore(ctx context.Context, backup *pack.Pack, report pack.Report, key signing.Key, secrets map[string]string) error {
	if _, err := s.load(ctx, s.loader(), backup, report.Tree.N); err != nil {
		return err
	}
	ctx, err := s.project(ctx)
	if err != nil {
		return err
	}
	analyses, err := s.queries.UnfinishedJobs(ctx, events.KindAnalysis)
	if err != nil {
		return err
	}
	if err := ledger.Restored(ctx, s.store, events.LogRestored{Size: report.Tree.N, Root: report.Tree.Hash.String()}, analyses); err != nil {
		return err
	}
	s.sealWith(ctx, key)
	for name, secret := range secrets {
		if name != signingKeySecret {
			if err := s.dir.SetSecret(name, secret); err != nil {
				return err
			}
		}
	}
	return s.dir.SetSecret(signingKeySecret, secrets[signingKeySecret])
}
