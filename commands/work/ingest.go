package work

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/custody/custody/commands/ingest"
	"github.com/custody/custody/events"
)

// Ingest decides the entries of a body. Each step holds a chunk of decisions and the
// tally after it, so whichever attempt comes next starts at the first undecided entry.
func Ingest(ingests *ingest.Commands, logger *slog.Logger) Kind {
	return Kind{Name: events.KindIngest, Run: func(ctx context.Context, j *Job) (Done, error) {
		request, ok := j.Request.Event.(events.IngestRequested)
		if !ok {
			return Done{}, fmt.Errorf("%s is not a request for an ingest", j.Request.Type)
		}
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
		return Done{Result: ingestResult{IngestID: request.IngestID, Received: tally.Received(), Tally: tally}}, nil
	}}
}

type ingestResult struct {
	IngestID string `json:"ingest_id"`
	Received int    `json:"received"`
	events.Tally
}
