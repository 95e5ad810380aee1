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
	"github.com/custody/custody/internal/intel/stix"
)

// Ingest decides the entries of a body. Each step holds a chunk of decisions and the
// tally after it, so whichever attempt comes next starts at the first undecided entry.
//
// Correlation is its last step rather than a job of its own, so it uses the seeds as of
// the ingest, and its links are there when the receipt is.
func Ingest(ingests *ingest.Commands, watch Watcher, logger *slog.Logger) Kind {
	return runner.NewKind(events.KindIngest, IngestHandler(ingests, watch, logger))
}

// IngestHandler is the work of [Ingest], for a job of another kind that has appended an ingest's request to its own stream.
// From then on the job's resume state is the ingest's. The output that it returns must end the job.
func IngestHandler(ingests *ingest.Commands, watch Watcher, logger *slog.Logger) runner.Handler[events.IngestRequested] {
	return func(ctx context.Context, j *Job, request events.IngestRequested) (Done, error) {
		at := ingestResume{Tally: request.Decided}
		if err := j.Resumed(&at); err != nil {
			return Done{}, err
		}
		if err := at.decide(ctx, j, ingests, request, logger); err != nil {
			return Done{}, err
		}
		if err := at.withdraw(ctx, j, ingests, request); err != nil {
			return Done{}, err
		}
		tally := at.Tally
		done := Done{Result: ingestResult{IngestID: request.IngestID, Received: tally.Received(), Tally: tally}}
		found, err := watch.Watched(
			ctx, j.Request.Tenant, request.IngestID,
			[]string{ingest.UnknownInvestigation, ingest.InvalidInvestigationID, ingest.UnknownOrigin},
		)
		if err != nil {
			return done, err
		}
		if err := link(ctx, j, found, linking{from: 1, to: 1, message: "linked %d of %d objects that match a seed"}); err != nil {
			return done, err
		}
		if request.AlertID == "" && tally.Filed+tally.Unfiled > 0 {
			done.Output, err = at.followUps(ctx, j, watch, request)
		}
		return done, err
	}
}

// followUps asks for the ingest to meet the rules and the live values.
func (at *ingestResume) followUps(ctx context.Context, j *Job, watch Watcher, request events.IngestRequested) (jobs []events.Event, _ error) {
	id := request.IngestID
	hasRules, err := watch.HasRulesFor(ctx, j.Request.Tenant, id)
	if hasRules {
		jobs = append(jobs, events.MatchRequested{IngestID: id, JobID: commands.DerivedID(id, "match")})
	}
	// What an earlier job of this ingest decided is not known here.
	if at.Sensed || request.Decided.Received() > 0 {
		jobs = append(jobs, events.IngestAlertsRequested{IngestID: id, JobID: commands.DerivedID(id, "sensor alerts")})
	}
	return jobs, err
}

// ingestResume is how far an ingest has come.
type ingestResume struct {
	events.Tally
	// Withdrawals counts the events, not their objects.
	Withdrawals int `json:"withdrawals,omitzero"`
	// Sensed is set once an object has claimed the origin sensor.
	Sensed bool `json:"sensed,omitzero"`
}

func (at *ingestResume) decide(ctx context.Context, j *Job, ingests *ingest.Commands, request events.IngestRequested, logger *slog.Logger) error {
	rules, due := ingest.Rules{Tenant: j.Request.Tenant, Request: request}, request.Entries-request.PassedOver
	for chunk, err := range ingests.Chunks(ctx, rules, at.Received()) {
		if err != nil {
			return err
		}
		output := make([]events.Event, len(chunk))
		for i, decision := range chunk {
			output[i] = decision
			at.Count(decision.Outcome)
			at.Sensed = at.Sensed || (decision.Claimed != nil && decision.Claimed.Origin == string(stix.Sensor))
		}
		err = j.Step(ctx, Step{
			Output: output, Resume: at,
			Progress: float64(at.Received()) / float64(due),
			Message:  fmt.Sprintf("decided %d of %d objects", at.Received(), due),
		})
		if err != nil {
			return err
		}
		for _, decision := range chunk {
			rules.Report(ctx, logger, decision)
		}
	}
	return nil
}

// withdraw comes after the decisions, so that a value which has moved to another object is live throughout.
func (at *ingestResume) withdraw(ctx context.Context, j *Job, ingests *ingest.Commands, request events.IngestRequested) error {
	all, err := ingests.Withdrawals(ctx, request)
	for err == nil && at.Withdrawals < len(all) {
		next := all[at.Withdrawals]
		at.Withdrawals++
		err = j.Step(ctx, Step{Output: []events.Event{next}, Resume: at, Message: "withdrawing what the body lacks"})
	}
	return err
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
