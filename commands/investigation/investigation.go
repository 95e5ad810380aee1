// Package investigation decides what people do to an investigation and to its evidence.
//
// Rights are judged against the investigation's own stream, so nothing is changed after its
// deletion or by a member who has been removed. A command that would change nothing appends nothing.
package investigation

import (
	"context"
	"slices"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
)

// Workspace answers the preconditions whose race is harmless, since users and objects are never removed.
type Workspace interface {
	// TenantUsers returns those of the ids that are users of the tenant.
	TenantUsers(ctx context.Context, tenant string, ids []string) ([]string, error)
	// ObjectOrigin returns the origin that an object claims, which is empty without a known one.
	ObjectOrigin(ctx context.Context, tenant, objectID string) (origin stix.Origin, exists bool, err error)
	// IsNode reports whether the id is that of a filed object or of a seed.
	IsNode(ctx context.Context, tenant, investigationID, nodeID string) (bool, error)
	// IsFiled reports whether the object is among the investigation's evidence.
	IsFiled(ctx context.Context, tenant, investigationID, objectID string) (bool, error)
}

// Commands are the verbs of an investigation.
type Commands struct {
	folds     *commands.Folds[Investigation]
	workspace Workspace
}

// New returns the commands over a store.
func New(store *commands.Store, workspace Workspace) *Commands {
	return &Commands{folds: commands.NewFolds[Investigation](store), workspace: workspace}
}

// Load returns the investigation as the log has it now. For an unknown id it is one that does not live.
func (c *Commands) Load(ctx context.Context, id string) (Investigation, error) {
	return c.folds.Load(ctx, events.InvestigationStream(id))
}

// Target names the investigation that a command changes.
type Target struct {
	ID string
	// IfRevision, unless it is nil, lists the revisions that the caller means to change.
	IfRevision []int64
	// part is the id of the hypothesis or task that is changed, whose own revision is as good as the investigation's.
	part string
}

// change is decide for a verb that answers nothing.
func (c *Commands) change(
	ctx context.Context, by auth.Principal, target Target, decide func(Investigation) ([]events.Event, error),
) error {
	_, err := c.decide(ctx, by, target, decide)
	return err
}

// decide appends a decision on the target, and returns the state after it. A refusal comes before the precondition,
// so that a stale revision tells nothing to a caller who has no right to know.
func (c *Commands) decide(
	ctx context.Context, by auth.Principal, target Target, decide func(Investigation) ([]events.Event, error),
) (Investigation, error) {
	return c.folds.Decide(ctx, by, events.InvestigationStream(target.ID), func(i Investigation) ([]events.Event, error) {
		batch, err := decide(i)
		if err != nil {
			return nil, err
		}
		return batch, target.check(i)
	})
}

func (t Target) check(i Investigation) error {
	noun, revision := "investigation", i.Revision
	if h, ok := i.hypothesis(t.part); ok {
		noun, revision = "hypothesis", h.Revision
	} else if task, ok := i.task(t.part); ok {
		noun, revision = "task", task.Revision
	}
	if t.IfRevision == nil || slices.Contains(t.IfRevision, revision) || slices.Contains(t.IfRevision, i.Revision) {
		return nil
	}
	return fault.Stale("If-Match: the %s has changed since it was read", noun)
}
