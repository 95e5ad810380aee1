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
	// findingsAtOnce keeps a step inside one append: a finding makes at most two links and a result.
	findingsAtOnce = 100
	// nodesAtOnce is how many nodes' neighbours are looked for together.
	nodesAtOnce = 100
)

// Finder looks through the workspace for the correlation engine. It marks or leaves out what
// is linked already, so an attempt that starts again from the top repeats nothing.
type Finder interface {
	Matches(ctx context.Context, tenant, investigationID string) ([]correlate.Finding, error)
	Neighbours(ctx context.Context, tenant, investigationID string, nodeIDs []string, byValue bool) ([]correlate.Finding, error)
	CountEdges(ctx context.Context, tenant, investigationID string, ids []string) (int, error)
}

type buildResult struct {
	InvestigationID string `json:"investigation_id"`
}

// Build links the objects that a request's seeds match, and then their direct neighbours.
func Build(find Finder) Kind {
	return runner.NewKind(events.KindBuild, func(ctx context.Context, j *Job, request events.InvestigationSeeded) (Done, error) {
		id, tenant := request.InvestigationID, j.Request.Tenant
		matches, err := find.Matches(ctx, tenant, id)
		if err != nil {
			return Done{}, err
		}
		matches = matchesOf(request.Seeds, matches)
		if err := j.Step(ctx, Step{Progress: 0.1, Message: fmt.Sprintf("objects that match a seed: %d", len(matches))}); err != nil {
			return Done{}, err
		}
		if err := link(ctx, j, matches, 0.1, 0.4, "linked %d of %d matches"); err != nil {
			return Done{}, err
		}

		var nodes []string
		for _, match := range matches {
			nodes = append(nodes, match.ID)
		}
		nodes = slices.Compact(nodes)
		progress := func(done int) float64 { return 0.4 + 0.6*float64(min(done, len(nodes)))/float64(len(nodes)) }
		for from := 0; from < len(nodes); from += nodesAtOnce {
			neighbours, err := find.Neighbours(ctx, tenant, id, nodes[from:min(from+nodesAtOnce, len(nodes))], false)
			if err != nil {
				return Done{}, err
			}
			if err := link(ctx, j, neighbours, progress(from), progress(from+nodesAtOnce), "linked %d of %d neighbours"); err != nil {
				return Done{}, err
			}
		}
		return Done{Result: buildResult{InvestigationID: id}}, nil
	})
}

// matchesOf leaves out what the investigation's other seeds match, whose neighbours nobody has asked for again.
func matchesOf(seeds []events.Seed, matches []correlate.Finding) []correlate.Finding {
	asked := make(map[string]bool, len(seeds))
	for _, seed := range seeds {
		asked[seed.NodeID] = true
	}
	return slices.DeleteFunc(matches, func(match correlate.Finding) bool { return !asked[match.NodeID] })
}

// link records findings in steps whose progress goes from one figure to another. The message takes
// the number done and the total.
func link(ctx context.Context, j *Job, findings []correlate.Finding, from, to float64, message string) error {
	var linker graph.Linker
	var done int
	for chunk := range slices.Chunk(findings, findingsAtOnce) {
		done += len(chunk)
		step := Step{
			Progress: from + (to-from)*float64(done)/float64(len(findings)),
			Message:  fmt.Sprintf(message, done, len(findings)),
		}
		for _, finding := range chunk {
			for _, linked := range linker.Link(finding) {
				step.Output = append(step.Output, linked)
			}
		}
		if len(step.Output) == 0 {
			continue
		}
		if err := j.Step(ctx, step); err != nil {
			return err
		}
	}
	return nil
}
