package postgres

import (
	"context"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/sleep"
)

// BlobLocks keep the deleting of a blob apart from its use, across processes. Hashes with the same first byte share a lock.
//
// Nobody waits inside Postgres: a waiter would hold a connection, and a waiting deleter would hold up every later user.
type BlobLocks struct{ Pool *pgxpool.Pool }

const (
	blobLockSpace = 0x626c6f62 // "blob"
	blobLockCount = 256
	blobLockRetry = 50 * time.Millisecond
)

// Using runs use while none of the blobs can be deleted.
func (l BlobLocks) Using(ctx context.Context, hashes []string, use func() error) error {
	return l.hold(ctx, "BEGIN", "pg_try_advisory_xact_lock_shared", locksOf(hashes), use)
}

// UsingAll runs use, for however long, while no blob can be deleted.
func (l BlobLocks) UsingAll(ctx context.Context, use func() error) error {
	all := make([]int32, blobLockCount)
	for i := range all {
		all[i] = int32(i)
	}
	return l.hold(ctx, "BEGIN; SET LOCAL idle_in_transaction_session_timeout = 0", "pg_try_advisory_xact_lock_shared", all, use)
}

// Deleting runs remove while nobody is using a blob.
func (l BlobLocks) Deleting(ctx context.Context, hash string, remove func() error) error {
	return l.hold(ctx, "BEGIN", "pg_try_advisory_xact_lock", locksOf([]string{hash}), remove)
}

func locksOf(hashes []string) []int32 {
	locks := make([]int32, len(hashes))
	for i, hash := range hashes {
		first, _ := strconv.ParseUint(hash[:min(2, len(hash))], 16, 8) // what is no hash names no blob
		locks[i] = int32(first)
	}
	return locks
}

func (l BlobLocks) hold(ctx context.Context, begin, function string, locks []int32, run func() error) error {
	for {
		tx, err := l.Pool.BeginTx(ctx, pgx.TxOptions{BeginQuery: begin})
		if err != nil {
			return fault.Unavailable(err, "the database is not available")
		}
		var held bool
		err = tx.QueryRow(ctx, `SELECT bool_and(`+function+`($1, n)) IS NOT FALSE FROM unnest($2::integer[]) n`, blobLockSpace, locks).Scan(&held)
		if err != nil {
			err = fault.Unavailable(err, "the database is not available")
		} else if held {
			err = run()
		}
		_ = tx.Rollback(context.WithoutCancel(ctx)) // failing that, the connection is closed, which also ends the locks
		if err != nil || held {
			return err
		}
		if err := sleep.For(ctx, blobLockRetry); err != nil {
			return err
		}
	}
}
