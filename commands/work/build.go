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
	// maxNeighbours is the most that one build links. It is as many nodes as a graph shows.
	maxNeighbours = 5000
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
	// Truncated is set if there was more to link, which expanding a node adds.
	Truncated bool `json:"truncated,omitzero"`
}

// Build links the objects that a request's seeds match, and then their direct neighbours.
func Build(find Finder) Kind {
	return runner.NewKind(events.KindBuild, func(ctx context.Context, j *Job, request events.InvestigationSeeded) (Done, error) {
		matches, err := find.Matches(ctx, j.Request.Tenant, request.InvestigationID)
		if err != nil {
			return Done{}, err
		}
		matches = matchesOf(request.Seeds, matches)
		if err := j.Step(ctx, Step{Progress: 0.1, Message: fmt.Sprintf("objects that match a seed: %d", len(matches))}); err != nil {
			return Done{}, err
		}
		if err := link(ctx, j, matches, linking{from: 0.1, to: 0.4, message: "linked %d of %d matches"}); err != nil {
			return Done{}, err
		}

		result := buildResult{InvestigationID: request.InvestigationID}
		var nodes []string
		for _, match := range matches {
			nodes, result.Truncated = append(nodes, match.ID), result.Truncated || match.Crowded
		}
		all, err := linkNeighbours(ctx, j, find, request.InvestigationID, slices.Compact(nodes))
		result.Truncated = result.Truncated || !all
		return Done{Result: result}, err
	})
}

// linkNeighbours links up to maxNeighbours over all attempts, and reports whether those were all.
func linkNeighbours(ctx context.Context, j *Job, find Finder, id string, nodes []string) (all bool, _ error) {
	var linked int
	if err := j.Resumed(&linked); err != nil {
		return false, err
	}
	progress := func(done int) float64 { return 0.4 + 0.6*float64(min(done, len(nodes)))/float64(len(nodes)) }
	for from := 0; from < len(nodes); {
		found, err := find.Neighbours(ctx, j.Request.Tenant, id, nodes[from:min(from+nodesAtOnce, len(nodes))], false)
		if err != nil {
			return false, err
		}
		taken := found[:min(len(found), maxNeighbours-linked)]
		err = link(ctx, j, taken, linking{
			from: progress(from), to: progress(from + nodesAtOnce), message: "linked %d of %d neighbours",
			resume: func(done int) any { return linked + done },
		})
		if err != nil || len(taken) < len(found) {
			return false, err
		}
		linked += len(taken)
		// A search that was cut short is made again, and then leaves out what has just been linked.
		if len(found) < correlate.MostAtOnce {
			from += nodesAtOnce
		}
	}
	return true, nil
}

// matchesOf leaves out what the investigation's other seeds match, whose neighbours nobody has asked for again.
func matchesOf(seeds []events.Seed, matches []correlate.Finding) []correlate.Finding {
	asked := make(map[string]bool, len(seeds))
	for _, seed := range seeds {
		asked[seed.NodeID] = true
	}
	return slices.DeleteFunc(matches, func(match correlate.Finding) bool { return !asked[match.NodeID] })
}

// linking describes the steps of [link], whose progress goes from one figure to another.
type linking struct {
	from, to float64
	// message takes the number done and the total.
	message string
	// resume, if set, gives the job's state once so many are done.
	resume func(done int) any
}

// link records findings in steps.
func link(ctx context.Context, j *Job, findings []correlate.Finding, as linking) error {
	var linker graph.Linker
	var done int
	for chunk := range slices.Chunk(findings, findingsAtOnce) {
		done += len(chunk)
		step := Step{
			Progress: as.from + (as.to-as.from)*float64(done)/float64(len(findings)),
			Message:  fmt.Sprintf(as.message, done, len(findings)),
		}
		if as.resume != nil {
			step.Resume = as.resume(done)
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
