package ledger

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/events/merkle"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/sleep"
	"github.com/custody/custody/internal/storage/witness"
)

const (
	// cosignInterval is the least time between two checkpoints to one witness.
	cosignInterval = time.Minute
	// cosignTries bounds the calls of one turn. A second is needed when the witness has seen a size that the log does not record.
	cosignTries = 3
)

// Cosigner has one witness cosign the log. It only follows the log, so no write waits for it. Any number of processes may run one.
type Cosigner struct {
	Sealer  Sealer
	Witness witness.Witness
	// Statuses reads what the log says of each witness.
	Statuses func(context.Context, []witness.Witness) ([]witness.Status, error)
	// Prove returns the tree of a size, and the proof that it extends the tree of the size from, which may be 0.
	Prove func(ctx context.Context, from, size int64) (tlog.Tree, []tlog.Hash, error)
	// TryLock returns nil if another process holds the lock.
	TryLock func(ctx context.Context, name string) (release func(), err error)
	Logger  *slog.Logger
}

// Run asks at once, whatever the log says of the witness, since the log may have been changed while no server ran.
// Then it asks whenever there is something new, until the context ends. Advanced returns a channel that the next event closes.
func (c Cosigner) Run(ctx context.Context, advanced func() <-chan struct{}) {
	for first, failing := true, false; ; {
		written := advanced()
		due, err := c.due(ctx)
		if err == nil && (due || first) {
			var taken bool
			taken, err = c.takeTurn(ctx, first)
			first = first && !taken
		} else if err == nil {
			select {
			case <-written:
			case <-ctx.Done():
			}
		}
		if err != nil && !failing && ctx.Err() == nil {
			c.Logger.Warn("cosigning is held up and will be retried", "witness", c.Witness.Name(), "error", err)
		}
		failing = err != nil
		if sleep.For(ctx, time.Second) != nil {
			return
		}
	}
}

func (c Cosigner) read(ctx context.Context) (merkle.Head, witness.Status, error) {
	statuses, err := c.Statuses(ctx, []witness.Witness{c.Witness})
	if err != nil {
		return merkle.Head{}, witness.Status{}, err
	}
	head, err := c.Sealer.Tree.Ledger(ctx)
	return head, statuses[0], err
}

func (c Cosigner) due(ctx context.Context) (bool, error) {
	head, last, err := c.read(ctx)
	return head.Written > last.Size || last.Error != "", err
}

// takeTurn asks the witness, unless another process has within the interval: the lock is kept for that long.
func (c Cosigner) takeTurn(ctx context.Context, first bool) (taken bool, err error) {
	release, err := c.TryLock(ctx, "witness "+c.Witness.Key)
	if release == nil {
		return false, err
	}
	defer release()
	if _, err := c.Sealer.Checkpoint(ctx); err != nil {
		return false, err
	}
	head, last, err := c.read(ctx)
	if err != nil {
		return false, err
	}
	answer, err := c.ask(ctx, head, last)
	if err == nil && isNews(answer, last, first) {
		err = c.record(ctx, answer)
	}
	_ = sleep.For(ctx, cosignInterval) // the caller notices the context's end
	return true, err
}

// ask returns the witness's answer as an event. An error is Custody's own.
// With nothing new to cosign it sends the last size again, which tests the history without adding to it.
func (c Cosigner) ask(ctx context.Context, head merkle.Head, last witness.Status) (events.Event, error) {
	old := min(last.Size, head.Tree.N)
	for range cosignTries {
		size := head.Tree.N
		if old >= head.Written {
			size = old
		}
		tree, proof, err := c.Prove(ctx, old, size)
		if err != nil {
			return nil, err
		}
		checkpoint, err := merkle.Sign(tree, c.Sealer.Key)
		if err != nil {
			return nil, err
		}
		signatures, err := c.Witness.Add(ctx, old, proof, checkpoint)
		seen, otherSize := errors.AsType[*witness.SizeError](err)
		switch {
		case err == nil:
			return c.cosigned(size, checkpoint, signatures), nil
		case !otherSize:
			return c.failed(err), ctx.Err()
		case seen.Size > head.Tree.N:
			return c.failed(witness.RefusalError(fmt.Sprintf("the witness refuses this log as shorter than the %d events "+
				"that it has cosigned: the log was cut, or restored from an older backup", seen.Size))), nil
		}
		old = seen.Size
	}
	return c.failed(witness.RefusalError(
		"the witness refuses this log: the size that it has seen keeps changing, as if a copy of this installation wrote to it too")), nil
}

// cosigned keeps the witness's own signature, once it is verified, and no other line of its answer.
func (c Cosigner) cosigned(size int64, checkpoint, signatures []byte) events.Event {
	line, _, err := merkle.Cosignature(slices.Concat(checkpoint, signatures), c.Witness.Verifier)
	if err != nil {
		return c.failed(witness.RefusalError("the witness's answer holds no valid cosignature by the key in --witness: check the key and the URL"))
	}
	return events.WitnessCosigned{Name: c.Witness.Name(), Key: c.Witness.Key, Size: size, Checkpoint: string(checkpoint) + line}
}

func (c Cosigner) failed(err error) events.Event {
	_, refused := errors.AsType[witness.RefusalError](err)
	return events.WitnessFailed{Name: c.Witness.Name(), Key: c.Witness.Key, Error: err.Error(), Refused: refused}
}

// isNews keeps an idle log from growing. An outage is recorded once, though its cause may vary, or again by
// a process that has just started and may have another URL. It never hides a refusal: only a cosignature ends that.
func isNews(answer events.Event, last witness.Status, first bool) bool {
	switch d := answer.(type) {
	case events.WitnessCosigned:
		return d.Size != last.Size || last.Error != ""
	case events.WitnessFailed:
		return d.Error != last.Error && (d.Refused || last.Error == "" || first && !last.Refused)
	}
	return false
}

func (c Cosigner) record(ctx context.Context, answer events.Event) error {
	if failure, ok := answer.(events.WitnessFailed); ok {
		c.Logger.Warn("a witness did not cosign", "witness", failure.Name, "refused", failure.Refused, "error", failure.Error)
	}
	_, err := c.Sealer.Store.Append(ctx, auth.System(auth.DefaultTenant), events.WitnessStream, eventlog.AnyRevision, answer)
	return err
}
