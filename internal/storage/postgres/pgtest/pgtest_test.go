package pgtest_test

import (
	"os"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/internal/storage/postgres/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Run(m)) }

func connect(t *testing.T, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close(t.Context()) })
	return conn
}

func TestDatabasesShareNothing(t *testing.T) {
	for range 2 {
		if _, err := connect(t, pgtest.URL(t)).Exec(t.Context(), "CREATE TABLE once ()"); err != nil {
			t.Fatal(err)
		}
	}
}

func TestDropRemovesADatabaseInUse(t *testing.T) {
	url, drop, err := pgtest.NewDatabase()
	if err != nil {
		t.Fatal(err)
	}
	connect(t, url)
	drop()
	if _, err := pgx.Connect(t.Context(), url); err == nil {
		t.Fatal("the database is still there")
	}
}
