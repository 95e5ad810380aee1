package work

import (
	"context"
	"fmt"

	"github.com/custody/custody/commands/internal/runner"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/casework/dossier"
	"github.com/custody/custody/internal/casework/gap"
)

// Dossiers reads what gap detection judges, and what a report is drafted from.
type Dossiers interface {
	Dossier(ctx context.Context, tenant, investigationID string) (dossier.Dossier, error)
}

// Gaps judges an investigation as it stands, by the clock of the request. A later attempt reads and
// judges it all again, so that the result rests on one reading, but repeats no stage's events.
func Gaps(source Dossiers) Kind {
	return runner.NewKind(events.KindGaps, func(ctx context.Context, j *Job, request events.GapsRequested) (Done, error) {
		var recorded float64
		if err := j.Resumed(&recorded); err != nil {
			return Done{}, err
		}
		d, err := source.Dossier(ctx, j.Request.Tenant, request.InvestigationID)
		if err != nil {
			return Done{}, err
		}
		defer d.Release()
		var found []gap.Gap
		for stage := range gap.Stages(d, j.Request.Time) {
			found = append(found, stage.Gaps...)
			if stage.Progress <= recorded {
				continue
			}
			err := j.Step(ctx, Step{
				Progress: stage.Progress, Resume: stage.Progress, Results: []any{stageResultOf(stage)},
				Message: fmt.Sprintf("looked for %s gaps and found %d", stage.Type, len(stage.Gaps)),
			})
			if err != nil {
				return Done{}, err
			}
		}
		gap.Sort(found)
		return Done{Result: gapsResult{Gaps: gapItemsOf(found)}}, nil
	})
}

type gapsResult struct {
	Gaps []gapItem `json:"gaps"`
}

// stageResult is a preview. It must fit in an append, as the final result need not.
type stageResult struct {
	Stage     string    `json:"stage"`
	Gaps      []gapItem `json:"gaps"`
	Truncated bool      `json:"truncated"`
}

func stageResultOf(stage gap.Stage) stageResult {
	const budget = 256 << 10
	result, size := stageResult{Stage: stage.Type}, 0
	for _, item := range gapItemsOf(stage.Gaps) {
		text, err := encode(item)
		size += len(text)
		if err != nil || size > budget {
			result.Truncated = true
			break
		}
		result.Gaps = append(result.Gaps, item)
	}
	return result
}

type gapItem struct {
	RuleID          string   `json:"rule_id"`
	Type            string   `json:"gap_type"`
	Severity        string   `json:"severity"`
	Description     string   `json:"description"`
	SuggestedAction string   `json:"suggested_action"`
	HypothesisID    *string  `json:"hypothesis_id"`
	AffectedNodes   []string `json:"affected_nodes"`
}

func gapItemsOf(gaps []gap.Gap) []gapItem {
	items := make([]gapItem, len(gaps))
	for i, g := range gaps {
		items[i] = gapItem{
			RuleID: g.RuleID, Type: g.Type, Severity: g.Severity,
			Description: g.Description, SuggestedAction: g.SuggestedAction, AffectedNodes: g.AffectedNodes,
		}
		if g.HypothesisID != "" {
			items[i].HypothesisID = &g.HypothesisID
		}
	}
	return items
}
