package main

import (
	"context"
	"fmt"

	"github.com/custody/custody/commands/ledger"
	"github.com/custody/custody/events/pack"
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

	s := &stores{}
	defer func() { s.close() }()
	from := ledger.Backup{Name: c.File, Pack: backup, Report: report, KeySecret: signingKeySecret}
	err = ledger.Restore(ctx, from, func(ctx context.Context) (_ ledger.RestoreTarget, err error) {
		if s, err = c.Stores.open(ctx); err != nil {
			return ledger.RestoreTarget{}, err
		}
		return ledger.RestoreTarget{
			Dir: s.dir, Store: s.store, Project: s.project, UnfinishedJobs: s.queries.UnfinishedJobs, SealWith: s.sealWith,
			EnabledSources: s.queries.EnabledSources, EnabledWebhooks: s.queries.EnabledWebhooks,
			Load: func(ctx context.Context) error {
				_, err := s.load(ctx, s.loader(), backup, report.Tree.N)
				return err
			},
		}, nil
	})
	if err != nil {
		return err
	}
	fmt.Printf("Restored %d events and %d blobs into %s.\nThe kill switch is active: lift it when you are ready to run emulations.\n",
		report.Tree.N, report.Blobs, s.dir.Path())
	fmt.Println("Every source is disabled: enable those that this installation should poll.")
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
	bar.finish()
	if err != nil {
		return loaded, err
	}
	bar = newProgress("building the read models", "events")
	defer bar.finish()
	return s.projector.Rebuild(ctx, true, func(done int64) { bar.set(done, loaded) })
}
