package projections

import (
	"context"

	"github.com/jackc/pgx/v5"
	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/merkle"
)

// ledger is the part of the checkpoint that the Merkle tree and its seals need.
type ledger struct {
	frontier merkle.Frontier
	key      string
	// sealed is the size of the largest seal, and written the sequence of the last event that is not one.
	sealed, written int64
}

// grow adds an event to the tree, whether or not it can be applied. A seal must be reproduced first.
func (l *ledger) grow(ctx context.Context, b *batch, e event, leaf merkle.Hash) error {
	if created, ok := e.Event.(events.LogCreated); ok && l.key == "" {
		l.key = created.VerifierKey
	}
	if seal, ok := e.Event.(events.LogSealed); !ok {
		l.written = e.Sequence
	} else if err := l.check(ctx, b, e.Sequence, seal); err != nil {
		return err
	}
	l.frontier.Add(leaf, func(level int, index int64, node merkle.Hash) {
		b.exec(`INSERT INTO tree_node VALUES ($1, $2, $3)`, level, index, node[:])
	})
	return nil
}

func (l *ledger) check(ctx context.Context, b *batch, sequence int64, seal events.LogSealed) error {
	key, err := note.NewVerifier(l.key)
	if err != nil {
		return &merkle.BrokenSealError{Sequence: sequence, Reason: err}
	}
	l.sealed, err = merkle.CheckSeal(sequence, seal.Checkpoint, key, l.sealed, func(size int64) (tlog.Tree, error) {
		if size == l.frontier.Size {
			return l.frontier.Tree(), nil
		}
		// Other events came between the sealer's reading and its append.
		if err := b.settle(ctx); err != nil {
			return tlog.Tree{}, err
		}
		return subtrees(ctx, b.tx).Tree(size)
	})
	return err
}

type rowQuerier interface {
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

func subtrees(ctx context.Context, db rowQuerier) merkle.Subtrees {
	return func(level int, index int64) (hashes []byte, err error) {
		err = db.QueryRow(ctx, `SELECT subtree($1, $2)`, level, index).Scan(&hashes)
		return hashes, err
	}
}
