package queries

import (
	"context"
	"errors"
	"io"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/merkle"
	"github.com/custody/custody/events/pack"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/storage/blob"
)

// PackOptions say what a pack holds beside the events and the evidence.
type PackOptions struct {
	Samples bool
	// Secrets make it a backup.
	Secrets map[string]string
	// Progress, if set, is told how many of how many events have been written.
	Progress func(done, total int64)
}

// WritePack streams the history up to a checkpoint. It stops at an event or a blob that is not as it was recorded.
func (q *Queries) WritePack(ctx context.Context, to io.Writer, checkpoint []byte, o PackOptions) error {
	source, err := q.packSource(ctx, checkpoint, o)
	if err == nil {
		err = pack.Write(ctx, to, source)
	}
	return explainDamage(err)
}

// CheckPack finds what would stop [Queries.WritePack], but for a blob's content, while a caller can still be told in words.
func (q *Queries) CheckPack(ctx context.Context, checkpoint []byte, o PackOptions) error {
	source, err := q.packSource(ctx, checkpoint, o)
	if err == nil {
		err = pack.Check(ctx, source)
	}
	return explainDamage(err)
}

func explainDamage(err error) error {
	if errors.Is(err, blob.ErrNotFound) || errors.Is(err, blob.ErrCorrupt) {
		return fault.Conflict("the blob store is damaged: %v", err)
	}
	return err
}

func (q *Queries) packSource(ctx context.Context, checkpoint []byte, o PackOptions) (s pack.Source, err error) {
	s = pack.Source{Checkpoint: checkpoint, OpenBlob: q.blobs.Open, Samples: o.Samples, Secrets: o.Secrets}
	var tree tlog.Tree
	s.Key, tree, err = q.openCheckpoint(ctx, checkpoint)
	s.Events = func(yield func(events.Stored, error) bool) {
		var done int64
		for e, err := range q.sealedEvents(ctx, tree.N) {
			if done++; o.Progress != nil && done%1024 == 0 {
				o.Progress(done, tree.N)
			}
			if !yield(e, err) {
				return
			}
		}
	}
	return s, err
}

// openCheckpoint returns the log's verifier key, and the tree that a checkpoint signs with it.
func (q *Queries) openCheckpoint(ctx context.Context, checkpoint []byte) (key string, tree tlog.Tree, err error) {
	if key, err = q.VerifierKey(ctx); err != nil {
		return key, tree, err
	}
	verifier, err := note.NewVerifier(key)
	if err == nil {
		tree, err = merkle.Open(checkpoint, verifier)
	}
	return key, tree, err
}
