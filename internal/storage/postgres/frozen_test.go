package postgres

import (
	"context"
	"io"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

func TestOnlyAFrozenProcessLosesItsLock(t *testing.T) {
	t.Parallel()
	ctx, url := t.Context(), mustStart(t, t.TempDir()).URL()
	process := func(name string, alive bool) *pgxpool.Pool {
		pool, err := Connect(ctx, url, map[string]string{"application_name": name}, 5)
		check(t, err)
		t.Cleanup(pool.Close)
		if alive {
			go EndFrozenHolders(ctx, pool, slog.New(slog.DiscardHandler))
		}
		return pool
	}
	hold := func(pool *pgxpool.Pool, lock string) pgx.Tx {
		tx, err := pool.BeginTx(ctx, pgx.TxOptions{BeginQuery: `BEGIN; CREATE TEMP TABLE t (n int); SELECT pg_advisory_xact_lock(` + lock + `)`})
		check(t, err)
		return tx
	}
	slow, stranger := hold(process(ProcessName(url), true), "1"), hold(process("psql", false), "2")
	frozen := hold(process(ProcessName(url), false), "3")
	rest, sender := io.Pipe()
	copied := make(chan error)
	go func() {
		_, err := frozen.Conn().PgConn().CopyFrom(ctx, rest, `COPY t FROM STDIN`)
		copied <- err
	}()

	waiter, taken := process(ProcessName(url), true), make(chan int, 3)
	for lock := 1; lock <= 3; lock++ {
		go func() {
			if _, err := waiter.Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, lock); err == nil {
				taken <- lock
			}
		}()
	}
	select {
	case lock := <-taken:
		if lock != 3 {
			t.Errorf("lock %d was freed, not that of the frozen process", lock)
		}
	case <-time.After(20 * time.Second):
		t.Error("the frozen process kept its lock")
	}
	_ = sender.Close()
	if err := <-copied; err == nil {
		t.Error("the frozen process could go on")
	}
	_ = frozen.Rollback(context.WithoutCancel(ctx))
	for name, tx := range map[string]pgx.Tx{"a slow process": slow, "another program": stranger} {
		if err := tx.Commit(ctx); err != nil {
			t.Errorf("%s lost its transaction: %v", name, err)
		}
	}
}

func TestAProcessKeepsTheNameInTheURL(t *testing.T) {
	const url = "postgres://postgres.example/custody?application_name=east"
	if one, other := ProcessName(url), ProcessName(url); !strings.HasPrefix(one, "east #") || one == other {
		t.Errorf("two processes are named %q and %q", one, other)
	}
}
