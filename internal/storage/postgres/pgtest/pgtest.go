// Package pgtest gives each test an empty database on a real Postgres.
//
// A test binary has one private server, started when a test first asks for a
// database and removed when the tests end:
//
//	func TestMain(m *testing.M) { os.Exit(pgtest.Run(m)) }
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"testing"

	"github.com/jackc/pgx/v5"
)

// shared belongs to the test binary, because TestMain has no way to hand a value to the tests.
var shared *server

// Run runs the tests, removes the server if any of them used it, and returns the exit code.
func Run(m *testing.M) int {
	shared = newServer()
	code := m.Run()
	if err := shared.remove(); err != nil {
		fmt.Fprintln(os.Stderr, "pgtest:", err)
		return max(code, 1)
	}
	return code
}

// URL returns the URL of a new, empty database, which is dropped when the test ends.
func URL(t testing.TB) string {
	t.Helper()
	url, drop, err := NewDatabase()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(drop)
	return url
}

// NewDatabase is URL for callers without a testing.TB. drop ends the database's open sessions.
func NewDatabase() (url string, drop func(), err error) {
	if shared == nil {
		return "", nil, errors.New("pgtest: TestMain must call pgtest.Run")
	}
	return shared.newDatabase(context.Background(), "template1")
}

// Copy is NewDatabase with the contents of another, whose URL is given and in which no session is open.
func Copy(original string) (url string, drop func(), err error) {
	config, err := pgx.ParseConfig(original)
	if err != nil {
		return "", nil, err
	}
	return shared.newDatabase(context.Background(), config.Database)
}
