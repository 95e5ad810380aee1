package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/custody/custody/internal/storage/postgres"
	"github.com/custody/custody/internal/testkit/harness"
)

// installation is a new installation. Its Postgres has the private one's settings, and serves the baselines too.
type installation struct {
	*harness.Server
	admin harness.Client
}

// withInstallation runs measure on a new installation, and removes it.
func withInstallation(ctx context.Context, binary string, args []string, measure func(installation) error) (err error) {
	dir, err := os.MkdirTemp("", "custody-bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	database, err := startPostgres(ctx, dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, database.Stop()) }()

	r := installation{Server: &harness.Server{Binary: binary, Data: filepath.Join(dir, "data"), PostgresURL: database.URL(), Args: args}}
	if err := r.Start(ctx); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Stop()) }()
	if r.admin, err = r.Admin(ctx); err != nil {
		return err
	}
	return measure(r)
}

func startPostgres(ctx context.Context, dir string) (*postgres.Private, error) {
	return postgres.Start(ctx, postgres.Options{Dir: filepath.Join(dir, "postgres"), BinDir: os.Getenv("CUSTODY_POSTGRES_BIN")})
}

// growthDuring returns the most that the server's memory grew during some work.
func growthDuring(r installation, work func() error) (grown int64, err error) {
	before, err := r.RSS()
	if err != nil {
		return 0, err
	}
	done := make(chan error, 1)
	go func() { done <- work() }()
	for {
		select {
		case err := <-done:
			return grown, err
		case <-time.After(20 * time.Millisecond):
			now, _ := r.RSS() // a server that has died fails the work
			grown = max(grown, now-before)
		}
	}
}
