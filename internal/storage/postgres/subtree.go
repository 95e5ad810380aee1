package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// RowQuerier is a pool, a connection or a transaction.
type RowQuerier interface {
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// Subtrees reads the Merkle tree that the read models keep, for the projector and for queries alike.
func Subtrees(ctx context.Context, db RowQuerier) func(level int, index int64) ([]byte, error) {
	return func(level int, index int64) (hashes []byte, err error) {
		err = db.QueryRow(ctx, `SELECT subtree($1, $2)`, level, index).Scan(&hashes)
		return hashes, err
	}
}
