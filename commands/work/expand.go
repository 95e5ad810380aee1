package work

import (
	"context"
	"fmt"
	"slices"

	"github.com/custody/custody/commands/graph"
	"github.com/custody/custody/commands/internal/runner"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/casework/correlate"
)

const (
	// maxExpansion is the most nodes that one call adds.
	maxExpansion = 500
	// maxJoins bounds the relationships that one call adds between nodes that were there, and with them the size of a step.
	maxJoins = 500
)

// expansion is what an expand job has added so far, and so also where it resumes.
type expansion struct {
	Nodes []string `json:"nodes"`
	// Joins are the relationships between two nodes that were there.
	Joins []string `json:"joins"`
}

type addedNode struct {
	NodeID   string `json:"node_id"`
	Type     string `json:"type"`
	Label    string `json:"label"`
	LinkType string `json:"link_type"`
}

type expandResult struct {
	Nodes int `json:"added_nodes"`
	Edges int `json:"added_edges"`
}

// Expand links one node's neighbours, with a result for each new node.
func Expand(find Finder) Kind {
	return runner.NewKind(events.KindExpand, func(ctx context.Context, j *Job, request events.ExpandRequested) (Done, error) {
		tenant := j.Request.Tenant
		var added expansion
		if err := j.Resumed(&added); err != nil {
			return Done{}, err
		}
		findings, err := find.Neighbours(ctx, tenant, request.InvestigationID, []string{request.NodeID}, true)
		if err != nil {
			return Done{}, err
		}
		var linker graph.Linker
		for chunk := range slices.Chunk(findings, findingsAtOnce) {
			step := added.linkWithinLimits(chunk, &linker)
			if len(step.Output) == 0 {
				continue
			}
			step.Progress = 0.9 * float64(len(added.Nodes)) / float64(min(len(findings), maxExpansion))
			step.Message, step.Resume = fmt.Sprintf("nodes added: %d", len(added.Nodes)), added
			if err := j.Step(ctx, step); err != nil {
				return Done{}, err
			}
		}

		result := expandResult{Nodes: len(added.Nodes)}
		if ids := slices.Concat(added.Nodes, added.Joins); len(ids) > 0 {
			result.Edges, err = find.CountEdges(ctx, tenant, request.InvestigationID, ids)
		}
		return Done{Result: result}, err
	})
}

// linkWithinLimits links the findings that there is room for.
func (x *expansion) linkWithinLimits(findings []correlate.Finding, linker *graph.Linker) (step Step) {
	for _, f := range findings {
		ours := slices.Contains(x.Nodes, f.ID)
		switch {
		case ours && f.Relationship == nil:
			continue
		case ours:
		case f.Filed && len(x.Joins) < maxJoins:
			x.Joins = append(x.Joins, f.Relationship.ID)
		case !f.Filed && len(x.Nodes) < maxExpansion:
			linkType, _ := f.Reason.Link()
			x.Nodes, step.Results = append(x.Nodes, f.ID), append(step.Results, addedNode{f.ID, f.Type, f.Label, string(linkType)})
		default:
			continue
		}
		for _, linked := range linker.Link(f) {
			step.Output = append(step.Output, linked)
		}
	}
	return step
}
