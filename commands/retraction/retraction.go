// Package retraction takes back what a source or one ingest brought, and undoes that.
//
// One event decides which ingests count. A job then has each of their objects judged anew, a few hundred at a time,
// so that a large retraction stalls no read. Nothing is deleted, which is why undoing is exact.
package retraction

import (
	"context"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/job"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
)

const maxReason = 2000

// Tables is what the read models know. A race with them is harmless: two retractions of one thing both cover it.
type Tables interface {
	// RetractionImpact reckons what retracting a source or an ingest would change. It refuses one that is unknown or is retracted.
	RetractionImpact(ctx context.Context, tenant, sourceID, ingestID string) (events.RetractionImpact, error)
	// RetractionSteps returns what remains of a retraction's job after a sequence.
	RetractionSteps(ctx context.Context, retractionID string, after int64) ([]events.RetractionApplied, error)
}

// Commands are the verbs of a retraction.
type Commands struct {
	store  *commands.Store
	folds  *commands.Folds[retraction]
	tables Tables
}

// New returns the commands over a store.
func New(store *commands.Store, tables Tables) *Commands {
	return &Commands{store: store, folds: commands.NewFolds[retraction](store), tables: tables}
}

// retraction is the fold of one retraction's stream.
type retraction struct {
	tenant string
	// undoJobID is of the newest job that undoes it.
	undoJobID string
}

// Evolve implements [commands.State].
func (r retraction) Evolve(e events.Recorded) retraction {
	switch d := e.Event.(type) {
	case events.RetractionMade:
		r.tenant = e.Tenant
	case events.RetractionUndone:
		r.undoJobID = d.JobID
	}
	return r
}

// Make retracts a source or an ingest, of which one id is set, and returns the retraction's id.
func (c *Commands) Make(ctx context.Context, by auth.Principal, sourceID, ingestID, reason string) (string, error) {
	reason, err := input.Required("reason", reason, maxReason)
	if err != nil {
		return "", err
	}
	made := events.RetractionMade{RetractionID: commands.NewID(ctx), SourceID: sourceID, IngestID: ingestID, Reason: reason}
	made.JobID = commands.DerivedID(made.RetractionID, "apply")
	made.RetractionImpact, err = c.tables.RetractionImpact(ctx, by.Tenant, sourceID, ingestID)
	// The refusal is the decision's, so that a request repeated after a crash is not refused because of its own retraction.
	_, err = c.folds.Decide(ctx, by, events.RetractionStream(made.RetractionID), func(retraction) ([]events.Event, error) {
		return []events.Event{made}, err
	})
	return made.RetractionID, err
}

// Undo lets a retraction's ingests count again. An undoing whose job has failed may be asked for once more.
func (c *Commands) Undo(ctx context.Context, by auth.Principal, id string) error {
	failed, err := c.failedUndoing(ctx, id)
	if err != nil {
		return err
	}
	undone := events.RetractionUndone{RetractionID: id, JobID: commands.NewID(ctx)}
	_, err = c.folds.Decide(ctx, by, events.RetractionStream(id), func(r retraction) ([]events.Event, error) {
		return []events.Event{undone}, r.mayUndo(by, failed)
	})
	return err
}

func (r retraction) mayUndo(by auth.Principal, failedJobID string) error {
	switch {
	case r.tenant != by.Tenant:
		return fault.NotFound("no such retraction")
	case r.undoJobID != failedJobID:
		return fault.Conflict("the retraction has already been undone")
	}
	return nil
}

// failedUndoing returns the newest job that undoes a retraction, if that has failed.
func (c *Commands) failedUndoing(ctx context.Context, id string) (jobID string, _ error) {
	r, err := c.folds.Load(ctx, events.RetractionStream(id))
	if err != nil || r.undoJobID == "" {
		return "", err
	}
	last, err := job.Load(ctx, c.store.Log, r.undoJobID)
	if last.Status != events.JobFailed {
		return "", commands.Explain(err)
	}
	return r.undoJobID, nil
}
