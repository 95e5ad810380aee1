package embedded

import (
	"context"
	_ "embed"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

//go:embed table.sql
var tableSQL string

const (
	// lockSQL admits one writer at a time, until it commits. A sequence would not do: a later
	// position could commit first, and readers would skip the earlier. The key spells "cust.log".
	lockSQL = `SELECT pg_advisory_xact_lock(x'637573742e6c6f67'::bigint)`

	headSQL = `SELECT coalesce((SELECT position FROM custody_log.event ORDER BY position DESC LIMIT 1), 0)`

	// sessionSQL makes a connection independent of the database's defaults.
	sessionSQL = `
		-- A statement after the lock must see what the last holder committed.
		SET default_transaction_isolation = 'read committed';
		-- A frozen process must not keep the lock.
		SET idle_in_transaction_session_timeout = '10s';
		-- Every query walks an index in order, even if it was planned while the table was empty.
		SET enable_seqscan = off;
		SET enable_bitmapscan = off;
		SET enable_sort = off;
		SET plan_cache_mode = force_generic_plan;
		SET jit = off;
		SELECT set_config(name, 'on', false) FROM pg_settings
		 WHERE name = 'synchronous_commit' AND setting = 'off';
		SELECT set_config(name, 'lz4', false) FROM pg_settings
		 WHERE name = 'default_toast_compression' AND 'lz4' = ANY (enumvals)`

	poolSize = 6
	// queryPatience turns a Postgres that has gone silent into an error.
	queryPatience = 15 * time.Second
)

// event is a row of the table.
type event struct {
	position int64
	revision int64
	created  time.Time
	id       [16]byte
	stream   string
	kind     string
	metadata []byte
	data     []byte
}

// size is what the event counts towards an append's limit, by EventStoreDB's measure.
func (e *event) size() int {
	return len(e.data) + len(e.metadata) + 2*len(e.kind)
}

func openPool(ctx context.Context, postgresURL, name string) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig(postgresURL)
	if err != nil {
		return nil, err
	}
	config.MaxConns, config.MinConns, config.MinIdleConns = poolSize, 0, 0
	config.MaxConnIdleTime, config.HealthCheckPeriod = 30*time.Second, 10*time.Second
	config.ConnConfig.RuntimeParams["application_name"] = name
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = queryPatience
	}
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, sessionSQL)
		return err
	}
	return pgxpool.NewWithConfig(ctx, config)
}

// prepareTable creates the table unless it exists, and returns the last position in it.
func prepareTable(ctx context.Context, pool *pgxpool.Pool) (head int64, err error) {
	err = pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, lockSQL); err != nil {
			return err
		}
		// Asking first lets a role that may not create anything use a table that was made for it.
		var exists bool
		const existsSQL = `SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = 'custody_log' AND tablename = 'event')`
		if err := tx.QueryRow(ctx, existsSQL).Scan(&exists); err != nil {
			return err
		}
		if !exists {
			if _, err := tx.Exec(ctx, tableSQL); err != nil {
				return fmt.Errorf("create it: %w", err)
			}
		}
		return tx.QueryRow(ctx, headSQL).Scan(&head)
	})
	return head, err
}

// forEachRow scans each row of a short query into columns, and calls use. A caller that
// leaves stops waiting for a connection, but not the query: that would cost the connection.
func forEachRow(ctx context.Context, pool *pgxpool.Pool, sql string, args, columns []any, use func()) error {
	return pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), queryPatience)
		defer cancel()
		rows, _ := conn.Query(ctx, sql, args...) // ForEachRow reports the error.
		_, err := pgx.ForEachRow(rows, columns, func() error {
			use()
			return nil
		})
		return err
	})
}
