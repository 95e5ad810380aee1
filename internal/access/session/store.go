// Package session keeps who is logged in or signing on, how often each address has tried, and the requests to repeat.
//
// They live in plain tables in a schema of their own, so every process sees the same, and
// restarts and rebuilds leave them alone. Losing the tables logs people out and forgets their
// idempotency keys. They hold no cookie, only its hash. All times are the database's,
// so processes need not agree on a clock.
package session

import (
	"context"
	_ "embed"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/storage/postgres"
)

const (
	// schemaLock orders processes that start together: IF NOT EXISTS alone is not safe against a race.
	schemaLock = 0x637573746f6479_53
	sweepEvery = time.Minute
)

//go:embed schema.sql
var schema string

// Store is the logins of an installation. It is safe for concurrent use.
type Store struct {
	pool *pgxpool.Pool
	// swept is when this process last removed expired rows, in Unix seconds.
	swept atomic.Int64
}

// Open makes the tables if they are missing. The pool's search path does not matter.
func Open(ctx context.Context, pool *pgxpool.Pool) (*Store, error) {
	err := pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, int64(schemaLock)); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, schema)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("create the login tables: %w", err)
	}
	return &Store{pool: pool}, nil
}

// sweep removes expired rows now and then. Whatever adds a row calls it, so the tables cannot grow unswept.
func (s *Store) sweep(ctx context.Context) error {
	last, now := s.swept.Load(), time.Now()
	if now.Sub(time.Unix(last, 0)) < sweepEvery || !s.swept.CompareAndSwap(last, now.Unix()) {
		return nil
	}
	// Skipping locked rows keeps two sweeping processes from a deadlock.
	_, err := s.pool.Exec(ctx, `
		WITH logins AS (
			DELETE FROM custody_session.login WHERE cookie_hash IN (
				SELECT cookie_hash FROM custody_session.login WHERE expires_at <= now() FOR UPDATE SKIP LOCKED)),
		requests AS (
			DELETE FROM custody_session.request WHERE id IN (
				SELECT id FROM custody_session.request WHERE expires_at <= now() FOR UPDATE SKIP LOCKED)),
		sign_ons AS (
			DELETE FROM custody_session.sign_on WHERE cookie_hash IN (
				SELECT cookie_hash FROM custody_session.sign_on WHERE expires_at <= now() FOR UPDATE SKIP LOCKED))
		DELETE FROM custody_session.attempt WHERE address IN (
			SELECT address FROM custody_session.attempt WHERE now() - $1::interval >= ALL (times) FOR UPDATE SKIP LOCKED)`, window)
	return explain(err)
}

func explain(err error) error {
	if postgres.Transient(err) {
		return fault.Unavailable(err, "the database is not available")
	}
	return err
}
