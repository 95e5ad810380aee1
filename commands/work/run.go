package work

import (
	"cmp"
	"context"
	"errors"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/engagement"
	"github.com/custody/custody/commands/ingest"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/auth"
	"github.com/custody/custody/internal/emulate"
	"github.com/custody/custody/internal/exercise"
	"github.com/custody/custody/internal/fault"
	"github.com/custody/custody/internal/rules"
)

// Runs reads what a run has recorded so far, and the rules that judge it.
type Runs interface {
	Run(ctx context.Context, id string) (exercise.Run, error)
	ActiveRules(ctx context.Context, tenant string) ([]rules.Rule, error)
	HasIngest(ctx context.Context, tenant, id string) (bool, error)
	AwaitIngest(ctx context.Context, tenant, id string) (completed bool, err error)
}

// Emulation is what a run needs.
type Emulation struct {
	Engagement *engagement.Commands
	Ingests    *ingest.Commands
	Records    Runs
	Host       *emulate.Host
	Engines    *rules.Engines
}

// Kind takes a run through its steps, each at most once, and files the results before the run completes.
// Of a run that is stopped, it still records the step that was cut short, and files what there is.
func (e Emulation) Kind() Kind {
	return Kind{Name: events.KindRun, Run: func(ctx context.Context, j *Job) (Done, error) {
		r := emulating{Emulation: e, Job: j, queued: j.Request.Event.(events.RunQueued)}
		err := r.complete(ctx)
		if err == nil || ctx.Err() != nil || unavailable(err) {
			return Done{}, err
		}
		if errors.Is(err, engagement.ErrOver) {
			return Done{}, r.file(ctx)
		}
		failed := events.RunEnded{RunID: j.ID, Status: exercise.Failed, Error: fault.Message(err)}
		return Done{}, errors.Join(err, e.Engagement.End(ctx, j.requester(), failed), r.file(ctx))
	}}
}

type emulating struct {
	Emulation
	*Job
	queued events.RunQueued
}

func (r emulating) complete(ctx context.Context) error {
	run, err := r.Records.Run(ctx, r.ID)
	if err != nil {
		return err
	}
	done := len(run.Results)
	if run.Begun > done {
		done++
		cut := r.result(done)
		cut.Status, cut.Error = exercise.Errored, "cut short: its worker stopped, and a step is never run again"
		if err := errors.Join(r.record(ctx, cut), r.Host.Sweep()); err != nil {
			return err
		}
	}
	if err := r.Engagement.Start(ctx, r.requester(), r.ID); err != nil {
		return err
	}
	for step := done + 1; step <= len(r.queued.TechniqueIDs); step++ {
		result, err := r.take(ctx, step)
		if err != nil {
			return err
		}
		if err := r.record(ctx, result); err != nil {
			return err
		}
	}
	if err := r.file(ctx); err != nil {
		return err
	}
	return r.Engagement.End(ctx, r.requester(), events.RunEnded{RunID: r.ID, Status: exercise.Completed})
}

func (r emulating) record(ctx context.Context, result events.StepFinished) error {
	return r.Step(ctx, Step{
		Progress: float64(result.Step) / float64(len(r.queued.TechniqueIDs)+1),
		Message:  result.TechniqueID + ": " + result.Status, Output: []events.Event{result},
	})
}

// file ingests the results as one grouping. A run that is still live is about to complete, and is
// filed as such; if a kill overtakes that, it is filed again, and the newer version says so.
func (r emulating) file(ctx context.Context) error {
	run, err := r.Records.Run(ctx, r.ID)
	if err != nil || len(run.Results) == 0 {
		return err
	}
	if !run.Ended() {
		run.Status, run.ChangedAt = exercise.Completed, commands.Now()
		run.CompletedAt = &run.ChangedAt
	}
	cause := run.ID + " " + run.Status
	asked, err := r.Records.HasIngest(ctx, r.Request.Tenant, ingest.OwnID(cause))
	if err == nil && !asked {
		err = r.ask(ctx, cause, run)
	}
	if err != nil {
		return err
	}
	filed, err := r.Records.AwaitIngest(ctx, r.Request.Tenant, ingest.OwnID(cause))
	if !filed {
		return cmp.Or(err, fault.Conflict("the ingest of the results did not complete"))
	}
	return nil
}

func (r emulating) ask(ctx context.Context, cause string, run exercise.Run) error {
	request, err := r.Ingests.Own(ctx, cause, auth.Addon, exercise.Export{Strict: true}.Bundle(run))
	if err != nil {
		return err
	}
	return r.Step(ctx, Step{Message: "filing the results", Output: []events.Event{request}})
}
