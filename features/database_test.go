package features

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"github.com/custody/custody/events/embedded"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/storage/postgres"
	"github.com/custody/custody/internal/storage/postgres/pgtest"
	"github.com/custody/custody/projections"
)

// database is new, and holds nothing.
func (w *world) database() string { return w.dropLater(pgtest.NewDatabase()) }

// databaseWithTables is new, and holds empty read models, which take longer to make than most scenarios take to run.
// A server with its private Postgres still makes its own.
func (w *world) databaseWithTables() string {
	template, err := emptyReadModels()
	w.must(err)
	return w.dropLater(pgtest.Copy(template))
}

func (w *world) dropLater(url string, drop func(), err error) string {
	w.must(err)
	w.later(func() error { drop(); return nil })
	return url
}

// emptyReadModels returns the URL of a database in which an empty log, kept elsewhere, has been projected.
var emptyReadModels = sync.OnceValues(func() (string, error) {
	ctx, quiet := context.Background(), slog.New(slog.DiscardHandler)
	url, _, tablesErr := pgtest.NewDatabase()
	logURL, _, logErr := pgtest.NewDatabase()
	if err := errors.Join(tablesErr, logErr); err != nil {
		return "", err
	}
	store, err := embedded.Start(ctx, logURL, quiet)
	if err != nil {
		return "", err
	}
	defer store.Close()
	log, err := eventlog.Open(store.URL(), quiet)
	if err != nil {
		return "", err
	}
	defer log.Close()
	pool, err := postgres.Connect(ctx, url, projections.SessionSettings(), 2)
	if err != nil {
		return "", err
	}
	defer pool.Close()
	return url, projections.New(pool, log.Reader(), nil, quiet).Prepare(ctx)
})
