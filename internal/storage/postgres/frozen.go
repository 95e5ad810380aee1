package postgres

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/custody/custody/internal/platform/sleep"
)

const (
	// frozenCheck and frozenSilence add up to the longest that a frozen process holds up another, which is half a job's lease.
	frozenCheck   = time.Second
	frozenSilence = 3 * time.Second
	// frozenPatience gives up a connection that has itself gone silent.
	frozenPatience = 10 * time.Second
)

// endFrozenSQL ends the sessions that block one of this process's, if their own process has begun no statement for $1.
const endFrozenSQL = `
	WITH session AS MATERIALIZED (
		SELECT pid, application_name AS process, wait_event_type, max(query_start) OVER (PARTITION BY application_name) AS heard
		FROM pg_stat_activity WHERE usename = session_user AND application_name ~ ' #[A-Z2-7]{8}$'
	), frozen AS MATERIALIZED (
		SELECT DISTINCT holder.pid, holder.process
		FROM session waiter JOIN session holder ON holder.pid = ANY (pg_blocking_pids(waiter.pid))
		WHERE waiter.process = current_setting('application_name') AND waiter.wait_event_type = 'Lock' AND holder.heard < now() - $1::interval
	)
	SELECT process FROM frozen WHERE pg_terminate_backend(pid)`

// ProcessName returns a new application_name for all the connections of one process, by which [EndFrozenHolders] knows them.
// It begins with the one in the URL, if any.
func ProcessName(url string) string {
	var given string
	if config, err := pgconn.ParseConfig(url); err == nil { // Connect reports a bad URL
		given = config.RuntimeParams["application_name"]
	}
	return fmt.Sprintf("%.40s #%.8s", cmp.Or(given, "custody"), rand.Text())
}

// EndFrozenHolders frees the locks that this process waits for from processes that have frozen, until the context ends.
// Their transactions are rolled back, as in a restart of Postgres. The pool's connections must have a [ProcessName].
//
// Its own statement is the sign of life, so a process that is only slow inside a transaction is left alone.
// No timeout of Postgres tells the two apart, or ends a session that has stopped in the middle of a COPY.
func EndFrozenHolders(ctx context.Context, pool *pgxpool.Pool, logger *slog.Logger) {
	for sleep.For(ctx, frozenCheck) == nil {
		asking, cancel := context.WithTimeout(ctx, frozenPatience)
		rows, _ := pool.Query(asking, endFrozenSQL, frozenSilence)
		ended, _ := pgx.CollectRows(rows, pgx.RowTo[string]) // an outage is reported by those whom it holds up
		cancel()
		for _, process := range ended {
			logger.Warn("ended the Postgres session of a frozen process, which held a lock", "process", process)
		}
	}
}
