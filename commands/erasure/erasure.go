// Package erasure deletes stored bytes, on request or by age.
//
// The event comes first and names the hashes, so their absence is never taken for damage. A job then deletes each
// blob that no other event names. [Guard] keeps an event from naming a blob in the moment that it is deleted.
package erasure

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/internal/runner"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/storage/blob"
)

const maxReason = 2000

// Tables is what the read models know, once they hold all that has been appended.
type Tables interface {
	// BatchErasure returns what erases a batch of logs. It refuses one that is unknown, is being matched or is erased.
	BatchErasure(ctx context.Context, tenant, batchID string) (events.ErasureMade, error)
	// ExpiredBatches returns, by tenant, what erases some of the matched batches that are not kept, or came before a time.
	ExpiredBatches(ctx context.Context, before time.Time) (map[string]events.ErasureMade, error)
	// IsNamed reports whether an event that no erasure covers names a blob.
	IsNamed(ctx context.Context, hash string) (bool, error)
}

// Locks keep the deleting of a blob apart from its use, across processes.
type Locks interface {
	Using(ctx context.Context, hashes []string, use func() error) error
	Deleting(ctx context.Context, hash string, remove func() error) error
}

// Commands are the verbs of an erasure.
type Commands struct {
	// Samples must be set for samples to be erased.
	Samples SampleTables

	store  *commands.Store
	folds  *commands.Folds[made]
	blobs  *blob.Store
	locks  Locks
	tables Tables
}

// New returns the commands over the stores.
func New(store *commands.Store, blobs *blob.Store, locks Locks, tables Tables) *Commands {
	return &Commands{store: store, folds: commands.NewFolds[made](store), blobs: blobs, locks: locks, tables: tables}
}

// Made is an erasure whose job will delete its blobs.
type Made struct {
	ID, JobID string
	// Blobs counts those that it gives up, whether or not something else names them.
	Blobs int
}

// EraseBatch erases a batch of the caller's tenant.
func (c *Commands) EraseBatch(ctx context.Context, by auth.Principal, batchID, reason string) (Made, error) {
	batchID, badID := input.UUID("batch_id", batchID)
	reason, badReason := input.Required("reason", reason, maxReason)
	if err := cmp.Or(badID, badReason); err != nil {
		return Made{}, err
	}
	erasure, err := c.tables.BatchErasure(ctx, by.Tenant, batchID)
	return c.make(ctx, by, erasure, reason, err)
}

// made is the fold of an erasure's stream.
type made struct{ events.ErasureMade }

// Evolve implements [commands.State].
func (m made) Evolve(e events.Recorded) made {
	m.ErasureMade, _ = e.Event.(events.ErasureMade)
	return m
}

// make looks at no other erasure: two of one batch, made at once, do no harm. A refusal is given as the decision's,
// so that a request repeated after a crash is not refused because of its own erasure.
func (c *Commands) make(ctx context.Context, by auth.Principal, e events.ErasureMade, reason string, refusal error) (Made, error) {
	e.ErasureID, e.Reason = commands.NewID(ctx), reason
	e.JobID = commands.DerivedID(e.ErasureID, "delete")
	m, err := c.folds.Decide(ctx, by, events.ErasureStream(e.ErasureID), func(made) ([]events.Event, error) { return []events.Event{e}, refusal })
	return Made{ID: m.ErasureID, JobID: m.JobID, Blobs: len(m.Hashes)}, err
}

// Job deletes an erasure's blobs. It needs no place to resume from, since deleting twice is harmless.
func (c *Commands) Job() runner.Kind {
	kind := runner.NewKind(events.KindErasure, func(ctx context.Context, j *runner.Job, e events.ErasureMade) (_ runner.Done, err error) {
		if len(e.AnalysisIDs) > 0 {
			err = c.finishAnalyses(ctx, j.Requester(), e)
		} else {
			err = c.deleteBlobs(ctx, e.Hashes)
		}
		if err != nil {
			// Whatever the cause, giving up would leave bytes that the history says are gone.
			return runner.Done{}, fault.Unavailable(err, "the erased bytes could not be deleted yet")
		}
		return runner.Done{}, nil
	})
	kind.Slots, kind.GiveUp = 1, c.makeAgain
	return kind
}

// makeAgain hands the blobs of a job that has had its attempts to a new one. Nobody else could ask: what held them is already erased.
func (c *Commands) makeAgain(ctx context.Context, j *runner.Job, _ string) error {
	e, ok := j.Request.Event.(events.ErasureMade)
	if !ok {
		return nil
	}
	e.ErasureID = commands.DerivedID(e.ErasureID, "again")
	e.JobID = commands.DerivedID(e.ErasureID, "delete")
	_, err := c.store.Append(ctx, auth.System(j.Request.Tenant), events.ErasureStream(e.ErasureID), eventlog.NoStream, e)
	if errors.Is(err, eventlog.ErrConflict) {
		return nil // it has been called before
	}
	return err
}

func (c *Commands) deleteBlobs(ctx context.Context, hashes []string) error {
	for _, hash := range hashes {
		if err := c.locks.Deleting(ctx, hash, func() error { return c.deleteUnlessNamed(ctx, hash) }); err != nil {
			return err
		}
	}
	return nil
}

func (c *Commands) deleteUnlessNamed(ctx context.Context, hash string) error {
	if named, err := c.tables.IsNamed(ctx, hash); err != nil || named {
		return err
	}
	return c.blobs.Delete(ctx, hash)
}
