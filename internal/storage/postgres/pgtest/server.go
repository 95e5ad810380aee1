package pgtest

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/internal/storage/postgres"
)

// server is a private Postgres in a temporary folder, started on first use.
type server struct {
	start     func() error
	dir       string
	private   *postgres.Private
	databases atomic.Int64
}

func newServer() *server {
	s := &server{}
	s.start = sync.OnceValue(func() (err error) {
		if s.dir, err = os.MkdirTemp("", "custody-pgtest-"); err != nil {
			return err
		}
		s.private, err = postgres.Start(context.Background(), postgres.Options{Dir: s.dir})
		return err
	})
	return s
}

func (s *server) newDatabase(ctx context.Context, template string) (string, func(), error) {
	if err := s.start(); err != nil {
		return "", nil, err
	}
	name := fmt.Sprintf("test_%d", s.databases.Add(1))
	if err := s.exec(ctx, "CREATE DATABASE "+name+" TEMPLATE "+template); err != nil {
		return "", nil, err
	}
	address, err := url.Parse(s.private.URL())
	if err != nil {
		return "", nil, err
	}
	address.Path = "/" + name
	drop := func() {
		// A database that cannot be dropped goes with the server.
		_ = s.exec(ctx, "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)")
	}
	return address.String(), drop, nil
}

func (s *server) exec(ctx context.Context, statement string) error {
	conn, err := pgx.Connect(ctx, s.private.URL())
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}

func (s *server) remove() error {
	var err error
	if s.private != nil {
		err = s.private.Stop()
	}
	if s.dir != "" {
		err = errors.Join(err, os.RemoveAll(s.dir))
	}
	return err
}
