package work

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/ingest"
	"github.com/custody/custody/commands/internal/runner"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/casework/correlate"
)

// Ingest decides the entries of a body. Each step holds a chunk of decisions and the
// tally after it, so whichever attempt comes next starts at the first undecided entry.
//
// Correlation is its last step rather than a job of its own, so it uses the seeds as of
// the ingest, and its links are there when the receipt is.
func Ingest(ingests *ingest.Commands, watch Watcher, logger *slog.Logger) Kind {
	return runner.NewKind(events.KindIngest, func(ctx context.Context, j *Job, request events.IngestRequested) (Done, error) {
		tally, err := ingest.DecidedSoFar(request, j.Resume)
		if err != nil {
			return Done{}, err
		}
		rules := ingest.Rules{Tenant: j.Request.Tenant, Request: request}
		for chunk, err := range ingests.Chunks(ctx, rules, tally.Received()) {
			if err != nil {
				return Done{}, err
			}
			output := make([]events.Event, len(chunk))
			for i, decision := range chunk {
				output[i] = decision
				tally.Count(decision.Outcome)
			}
			err = j.Step(ctx, Step{
				Output: output, Resume: tally,
				Progress: float64(tally.Received()) / float64(request.Entries),
				Message:  fmt.Sprintf("decided %d of %d objects", tally.Received(), request.Entries),
			})
			if err != nil {
				return Done{}, err
			}
			for _, decision := range chunk {
				rules.Report(ctx, logger, decision)
			}
		}
		done := Done{Result: ingestResult{IngestID: request.IngestID, Received: tally.Received(), Tally: tally}}
		found, err := watch.Watched(
			ctx, j.Request.Tenant, request.IngestID,
			[]string{ingest.UnknownInvestigation, ingest.InvalidInvestigationID, ingest.UnknownOrigin},
		)
		if err != nil {
			return done, err
		}
		if err := link(ctx, j, found, 1, 1, "linked %d of %d objects that match a seed"); err != nil {
			return done, err
		}
		hasRules, err := watch.HasRulesFor(ctx, j.Request.Tenant, request.IngestID)
		if hasRules && tally.Filed+tally.Unfiled > 0 {
			done.Output = []events.Event{events.MatchRequested{
				IngestID: request.IngestID, JobID: commands.DerivedID(request.IngestID, "match"),
			}}
		}
		return done, err
	})
}

// Watcher says what is waiting for an ingest.
type Watcher interface {
	HasRulesFor(ctx context.Context, tenant, ingestID string) (bool, error)
	// Watched finds the objects that match a seed, but for those with one of the excluded warnings.
	Watched(ctx context.Context, tenant, ingestID string, excludedWarnings []string) ([]correlate.Finding, error)
}

type ingestResult struct {
	IngestID string `json:"ingest_id"`
	Received int    `json:"received"`
	events.Tally
}
