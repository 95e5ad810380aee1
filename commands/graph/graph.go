// Package graph decides what grows an investigation's graph: building from seeds, expanding a node, and materializing.
package graph

import (
	"context"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/investigation"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// Nodes says what is in a graph. The race is harmless: expanding a node that has just left links its neighbours, no more.
type Nodes interface {
	IsNode(ctx context.Context, tenant, investigationID, nodeID string) (bool, error)
}

// Commands start the graph's jobs.
type Commands struct {
	store          *commands.Store
	investigations *investigation.Commands
	nodes          Nodes
}

// New returns the commands over a store.
func New(store *commands.Store, investigations *investigation.Commands, nodes Nodes) *Commands {
	return &Commands{store: store, investigations: investigations, nodes: nodes}
}

// Expand asks for a node's neighbours to be linked, and returns the job's id.
func (c *Commands) Expand(ctx context.Context, by auth.Principal, id, nodeID string) (string, error) {
	if err := c.mayUpdate(ctx, by, id); err != nil {
		return "", err
	}
	if is, err := c.nodes.IsNode(ctx, by.Tenant, id, nodeID); err != nil {
		return "", err
	} else if !is {
		return "", fault.NotFound("no such node is in this investigation's graph")
	}
	request := events.ExpandRequested{InvestigationID: id, JobID: commands.NewID(ctx), NodeID: nodeID}
	_, err := c.store.Append(ctx, by, events.JobStream(request.JobID), eventlog.NoStream, request)
	return request.JobID, err
}

// Materialize asks for what exists only in the graph to be written to the workspace, and returns the job's id.
func (c *Commands) Materialize(ctx context.Context, by auth.Principal, id string) (string, error) {
	if err := by.Need(auth.InvestigationMaterialize); err != nil {
		return "", err
	}
	if err := c.mayUpdate(ctx, by, id); err != nil {
		return "", err
	}
	request := events.MaterializeRequested{InvestigationID: id, JobID: commands.NewID(ctx)}
	_, err := c.store.Append(ctx, by, events.JobStream(request.JobID), eventlog.NoStream, request)
	return request.JobID, err
}

func (c *Commands) mayUpdate(ctx context.Context, by auth.Principal, id string) error {
	i, err := c.investigations.Load(ctx, id)
	if err != nil {
		return err
	}
	return i.MayUpdate(by)
}
