package postgres

import (
	"context"

	"github.com/jackc/pgx/v5/pgxpool"
)

// TryLock takes the advisory lock of a name, and returns what releases it, or nil if another holds it.
// The lock is held on a connection that has left the pool, so holding it for long starves nobody, and it ends with the process.
func TryLock(ctx context.Context, pool *pgxpool.Pool, name string) (release func(), err error) {
	pooled, err := pool.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	var taken bool
	err = pooled.QueryRow(ctx, `SELECT pg_try_advisory_lock(hashtextextended($1, 0))`, name).Scan(&taken)
	if err == nil && !taken {
		pooled.Release()
		return nil, nil
	}
	conn := pooled.Hijack()
	release = func() { _ = conn.Close(context.WithoutCancel(ctx)) } // the lock goes with the connection, however that ends
	if err != nil {
		release()
		return nil, err
	}
	return release, nil
}
