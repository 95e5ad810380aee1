package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/erasure"
	"github.com/custody/custody/commands/ledger"
	"github.com/custody/custody/events/embedded"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/platform/logging"
	"github.com/custody/custody/internal/storage/blob"
	"github.com/custody/custody/internal/storage/datadir"
	"github.com/custody/custody/internal/storage/postgres"
	"github.com/custody/custody/projections"
	"github.com/custody/custody/queries"
)

const (
	queryConnections = 12
	// The projector has a pool of its own, so that queries which wait for it cannot starve it.
	projectorConnections = 2
)

// storeFlags say where an installation keeps its state.
type storeFlags struct {
	Data          string `group:"Storage" placeholder:"DIR" help:"Folder for the private Postgres, blobs and secrets (default: the user's data folder; for root, the system's)."`
	PostgresURL   string `group:"Storage" placeholder:"URL" help:"Use this database instead of a private Postgres."`
	PostgresBin   string `group:"Storage" placeholder:"DIR" help:"Folder of initdb and postgres, if they are not found by themselves."`
	EventstoreURL string `group:"Storage" placeholder:"URL" help:"Use EventStoreDB (esdb:// or esdb+discover://) instead of the embedded event store."`
	BlobURL       string `group:"Storage" placeholder:"URL" help:"Keep blobs in this folder, or in s3://BUCKET/PREFIX?endpoint=URL&region=REGION, instead of under --data. The bucket's key comes from AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or the shared credentials file."`
	LogFormat     string `enum:",text,json" default:"" placeholder:"FORMAT" help:"text or json (default: text on a terminal)."`
}

// stores are an installation's open stores, and the two sides built on them.
type stores struct {
	logger *slog.Logger
	dir    datadir.Dir
	blobs  *blob.Store
	pool   *pgxpool.Pool
	// pools are that of the queries and the projector's.
	pools []*pgxpool.Pool
	log   *eventlog.Log
	store *commands.Store
	// sealer is set by openLedger.
	sealer    ledger.Sealer
	projector *projections.Projector
	queries   *queries.Queries
	// borrowed is set when the private Postgres is another process's, and ends with it.
	borrowed bool
	// process names this process's connections to Postgres.
	process string

	closers []func() error
}

// open opens every store. The caller closes the result, also after an error.
func (f storeFlags) open(ctx context.Context) (s *stores, err error) {
	tuneHeap()
	s = &stores{logger: logging.New(os.Stderr, f.LogFormat)}
	path, err := f.dataPath()
	if err != nil {
		return s, err
	}
	if s.dir, err = datadir.Open(path); err != nil {
		return s, err
	}
	if s.blobs, err = blob.Connect(ctx, cmp.Or(f.BlobURL, s.dir.Blobs()), s.dir.Blobs(), os.Getenv); err != nil {
		return s, err
	}
	if f.PostgresURL == "" {
		private, err := postgres.Start(ctx, postgres.Options{Dir: s.dir.Postgres(), BinDir: f.PostgresBin, Logger: s.logger})
		if err != nil {
			return s, err
		}
		s.closers, s.borrowed, f.PostgresURL = append(s.closers, private.Stop), !private.Owned(), private.URL()
	}
	s.process = postgres.ProcessName(f.PostgresURL)
	if s.pool, err = s.connect(ctx, f.PostgresURL, queryConnections); err != nil {
		return s, err
	}
	projectorPool, err := s.connect(ctx, f.PostgresURL, projectorConnections)
	if err != nil {
		return s, err
	}
	s.endFrozenHolders(ctx, projectorPool)
	log, err := s.openLog(ctx, f)
	if err != nil {
		return s, err
	}
	s.store = commands.NewStore(erasure.Guard{Log: log, Blobs: s.blobs, Locks: s.blobLocks()}, log.Reader())
	s.projector = projections.New(projectorPool, log.Reader(), s.blobs, s.logger)
	s.log = log
	s.queries = queries.New(s.pool, log.Reader(), s.blobs, s.projector, nil)
	return s, nil
}

func (s *stores) blobLocks() postgres.BlobLocks { return postgres.BlobLocks{Pool: s.pool} }

func (f storeFlags) dataPath() (string, error) {
	if f.Data != "" {
		return f.Data, nil
	}
	return datadir.Default()
}

// openExisting is open for a maintenance command, where a mistyped --data must not make a new installation.
func (f storeFlags) openExisting(ctx context.Context) (*stores, error) {
	path, err := f.dataPath()
	if err != nil {
		return &stores{}, err
	}
	if entries, err := os.ReadDir(path); err != nil || len(entries) == 0 {
		return &stores{}, fmt.Errorf("there is no installation at %s; name its folder with --data", path)
	}
	return f.open(ctx)
}

func (s *stores) connect(ctx context.Context, url string, connections int32) (*pgxpool.Pool, error) {
	settings := projections.SessionSettings()
	settings["application_name"] = s.process
	pool, err := postgres.Connect(ctx, url, settings, connections)
	if err == nil {
		s.pools = append(s.pools, pool)
		s.closers = append(s.closers, func() error { pool.Close(); return nil })
	}
	return pool, err
}

// endFrozenHolders runs until the stores are closed, on a pool that requests cannot use up.
func (s *stores) endFrozenHolders(ctx context.Context, pool *pgxpool.Pool) {
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	var done sync.WaitGroup
	done.Go(func() { postgres.EndFrozenHolders(running, pool, s.logger) })
	s.closers = append(s.closers, func() error { stop(); done.Wait(); return nil })
}

// openLog reaches either event store through the same client.
func (s *stores) openLog(ctx context.Context, f storeFlags) (*eventlog.Log, error) {
	kind := "EventStoreDB"
	if f.EventstoreURL == "" {
		server, err := embedded.Start(ctx, f.PostgresURL, s.logger, embedded.WithApplicationName(s.process))
		if err != nil {
			return nil, fmt.Errorf("start the embedded event store: %w", err)
		}
		s.closers, kind, f.EventstoreURL = append(s.closers, server.Close), "embedded", server.URL()
	}
	log, err := eventlog.Open(f.EventstoreURL, s.logger)
	if err != nil {
		return nil, fmt.Errorf("--eventstore-url: %w", err)
	}
	s.closers = append(s.closers, log.Close)
	if _, err := log.Reader().Head(ctx); err != nil {
		return nil, fmt.Errorf("reach the event store (%s): %w", kind, err)
	}
	s.logger.Info("opened the stores", "event_store", kind, "data", s.dir.Path())
	return log, nil
}

// project brings the read models up to this release and keeps them at the head of the log
// until the stores are closed. If the projector must stop, the returned context ends with the cause.
func (s *stores) project(ctx context.Context) (context.Context, error) {
	if err := s.upgrade(ctx); err != nil {
		return nil, err
	}
	alive, fail := context.WithCancelCause(ctx)
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	done := make(chan struct{})
	go func() {
		defer close(done)
		fail(s.projector.Run(running))
	}()
	s.closers = append(s.closers, func() error { stop(); <-done; return nil })

	head, err := s.store.Log.Head(alive)
	if err == nil {
		err = s.projector.Await(alive, head)
	}
	return alive, cmp.Or(context.Cause(alive), err)
}

// close closes in the reverse order of opening.
func (s *stores) close() {
	for _, closer := range slices.Backward(s.closers) {
		if err := closer(); err != nil {
			s.logger.Warn("a store did not close cleanly", "error", err)
		}
	}
}
