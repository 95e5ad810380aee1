package postgres

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

func TestConnectAppliesItsParameters(t *testing.T) {
	url := mustStart(t, t.TempDir()).URL()
	pool, err := Connect(t.Context(), url, map[string]string{"search_path": "as_of"}, 3)
	check(t, err)
	defer pool.Close()
	var path string
	check(t, pool.QueryRow(t.Context(), "SHOW search_path").Scan(&path))
	if path != "as_of" || pool.Config().MaxConns != 3 {
		t.Errorf("search_path %q, %d connections", path, pool.Config().MaxConns)
	}
}

func TestConnectNeverShowsThePassword(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			conn.Close()
		}
	}()
	for _, form := range []string{
		"postgres://ann:hunter2@%s/db",
		"postgres://%s/db?password=hunter2",
		"postgres://ann:hunter2@%s/db?sslmode=sometimes",
		"postgres://ann:x@hunter2@%s/db",
		"postgres://ann:1/hunter2@%s/db",
		"postgres://ann:hunter2%%zz@%s/db",
		"password='hunter2 host=%s",
	} {
		_, err := Connect(t.Context(), fmt.Sprintf(form, listener.Addr()), nil, 1)
		if err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", form, err)
		}
	}
}

func TestTransient(t *testing.T) {
	_, absent := Connect(t.Context(), home(t.TempDir()).url(), nil, 1)
	refusal := func(code string) error { return fmt.Errorf("project: %w", &pgconn.PgError{Code: code}) }
	for name, c := range map[string]struct {
		err  error
		want bool
	}{
		"no server":      {absent, true},
		"shutdown":       {refusal("57P01"), true},
		"disk full":      {refusal("53100"), true},
		"deadlock":       {refusal("40P01"), true},
		"read only":      {refusal("25006"), true},
		"duplicate key":  {refusal("23505"), false},
		"bad text":       {refusal("22021"), false},
		"wrong password": {refusal("28P01"), false},
		"bad message":    {refusal("08P01"), false},
		"caller left":    {context.Canceled, false},
		"something else": {errors.New("a bug"), false},
		"no error":       {nil, false},
	} {
		if got := Transient(c.err); got != c.want {
			t.Errorf("%s: got %v for %v", name, got, c.err)
		}
	}
}
