package projections

import (
	"context"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/merkle"
	"github.com/custody/custody/internal/storage/postgres"
)

// ledger is the part of the checkpoint that the Merkle tree and its seals need.
type ledger struct {
	frontier merkle.Frontier
	key      string
	// sealed is the size of the largest seal, and written the sequence of the last event that calls for one.
	sealed, written int64
}

// addLeaf adds an event to the tree, whether or not it can be applied. A seal must be reproduced first.
func (l *ledger) addLeaf(ctx context.Context, b *batch, e event, leaf merkle.Hash) error {
	if created, ok := e.Event.(events.LogCreated); ok && l.key == "" {
		l.key = created.VerifierKey
	}
	switch d := e.Event.(type) {
	case events.LogSealed:
		if err := l.check(ctx, b, e.Sequence, d); err != nil {
			return err
		}
	case events.WitnessCosigned, events.WitnessFailed:
		// If these called for a seal, that would call for a cosignature, and an idle log would grow for ever.
	default:
		l.written = e.Sequence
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
		if err := b.flush(ctx); err != nil {
			return tlog.Tree{}, err
		}
		return merkle.Subtrees(postgres.Subtrees(ctx, b.tx)).Tree(size)
	})
	return err
}
