package ledger

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/events/merkle"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/sleep"
	"github.com/custody/custody/internal/storage/signing"
)

// sealDelay gathers writes under one seal, and leaves room to have it in the log within five seconds.
const sealDelay = 3 * time.Second

// Tree reads the Merkle tree over all that has been acknowledged.
type Tree interface {
	Ledger(ctx context.Context) (merkle.Head, error)
}

// Sealer signs checkpoints, and seals them into the log. Any number of processes may.
type Sealer struct {
	Store *commands.Store
	Tree  Tree
	Key   signing.Key
}

// Checkpoint seals all that has been acknowledged, unless that is sealed already, and returns a checkpoint that covers it.
// In a quiet log it covers the seal too, so that asking twice gives the same bytes and adds nothing.
func (s Sealer) Checkpoint(ctx context.Context) ([]byte, error) {
	for {
		head, err := s.Tree.Ledger(ctx)
		if err != nil {
			return nil, err
		}
		checkpoint, err := merkle.Sign(head.Tree, s.Key)
		if err != nil || head.Written <= head.Sealed {
			return checkpoint, err
		}
		seal := events.LogSealed{Size: head.Tree.N, Checkpoint: string(checkpoint)}
		if _, err = s.Store.Append(ctx, auth.System(auth.DefaultTenant), events.LogStream, head.Revision, seal); errors.Is(err, eventlog.ErrConflict) {
			continue
		} else if err != nil {
			return nil, err
		}
		if head, err = s.Tree.Ledger(ctx); err != nil || head.Written > head.Sealed {
			return checkpoint, err
		}
		return merkle.Sign(head.Tree, s.Key)
	}
}

// Run seals shortly after each write until the context ends. Advanced returns a channel that the next event closes.
func (s Sealer) Run(ctx context.Context, advanced func() <-chan struct{}, logger *slog.Logger) {
	for failing := false; ; {
		if sleep.For(ctx, sealDelay) != nil {
			return
		}
		written := advanced()
		_, err := s.Checkpoint(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			logger.Warn("sealing the log is held up and will be retried", "error", err)
		}
		failing = err != nil
		if failing {
			continue
		}
		select {
		case <-written:
		case <-ctx.Done():
			return
		}
	}
}
