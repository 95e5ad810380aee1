package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/custody/custody/commands/engagement"
	"github.com/custody/custody/commands/ingest"
	"github.com/custody/custody/commands/internal/runner"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/detection/rules"
	"github.com/custody/custody/internal/intel/stix/author"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/redteam/emulate"
	"github.com/custody/custody/internal/redteam/exercise"
)

// stepGrace is short because a process that is shutting down no longer watches for a kill.
const stepGrace = 750 * time.Millisecond

// Runs reads what a run has recorded so far, and the rules that judge it.
type Runs interface {
	Run(ctx context.Context, id string) (exercise.Run, error)
	AwaitRun(ctx context.Context, id string) (exercise.Run, error)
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

// Run takes a run through its steps, each at most once, and files the results before the run completes.
// Of a run that is stopped, it still records the step that was cut short, and files what there is.
func (e Emulation) Run() Kind {
	kind := runner.NewKind(events.KindRun, func(ctx context.Context, j *Job, queued events.RunQueued) (Done, error) {
		r := runJob{Emulation: e, Job: j, queued: queued}
		err := r.complete(ctx)
		if err == nil || ctx.Err() != nil || fault.KindOf(err) == fault.KindUnavailable {
			return Done{}, err
		}
		if errors.Is(err, engagement.ErrOver) {
			return Done{}, r.fileResults(ctx)
		}
		return Done{}, errors.Join(err, e.fail(ctx, j, fault.Message(err)), r.fileResults(ctx))
	})
	kind.GiveUp = e.fail
	return kind
}

func (e Emulation) fail(ctx context.Context, j *Job, reason string) error {
	err := e.Engagement.End(ctx, j.Requester(), events.RunEnded{RunID: j.ID, Status: exercise.Failed, Error: reason})
	if errors.Is(err, engagement.ErrOver) {
		return nil
	}
	return err
}

// Filing brings the workspace's copy of a run's results up to date, once the run has ended.
func (e Emulation) Filing() Kind {
	return runner.NewKindOfEither(events.KindRunFiling,
		func(ctx context.Context, j *Job, alert events.AlertReported) (Done, error) {
			return Done{}, e.refile(ctx, j, alert.RunID)
		},
		func(ctx context.Context, j *Job, visit events.DrillVisited) (Done, error) {
			return Done{}, e.refile(ctx, j, visit.RunID)
		})
}

func (e Emulation) refile(ctx context.Context, j *Job, runID string) error {
	if _, err := e.Records.AwaitRun(ctx, runID); err != nil {
		return err
	}
	return runJob{Emulation: e, Job: j, queued: events.RunQueued{RunID: runID}, revising: true}.fileResults(ctx)
}

type runJob struct {
	Emulation
	*Job
	queued events.RunQueued
	// revising leaves the evidence to the run's own job, so that the rules do not hit on it again.
	revising bool
}

func (r runJob) complete(ctx context.Context) error {
	run, err := r.Records.Run(ctx, r.ID)
	if err != nil {
		return err
	}
	done := len(run.Results)
	if run.Begun > done {
		done++
		interrupted := r.newStepResult(done)
		interrupted.Status, interrupted.Error = exercise.Errored, "cut short: its worker stopped, and a step is never run again"
		if err := errors.Join(r.record(ctx, interrupted), r.Host.Sweep()); err != nil {
			return err
		}
	}
	if err := r.Engagement.Start(ctx, r.Requester(), r.ID); err != nil {
		return err
	}
	for step := done + 1; step <= len(r.queued.TechniqueIDs); step++ {
		if err := r.runAndRecordStep(ctx, step); err != nil {
			return err
		}
	}
	if err := r.fileResults(ctx); err != nil {
		return err
	}
	return r.Engagement.End(ctx, r.Requester(), events.RunEnded{RunID: r.ID, Status: exercise.Completed})
}

// runAndRecordStep takes a step and records it. A step is never run again, so at shutdown one in
// flight has a moment to end by itself.
func (r runJob) runAndRecordStep(ctx context.Context, step int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	stepCtx, stop := context.WithCancelCause(context.WithoutCancel(ctx))
	defer stop(nil)
	defer context.AfterFunc(ctx, func() {
		cause := context.Cause(ctx)
		if r.Lost() {
			stop(cause) // without the job or the log, it could not hear of a kill
		} else {
			time.AfterFunc(stepGrace, func() { stop(cause) })
		}
	})()
	result, err := r.runStep(stepCtx, step)
	if err != nil {
		return err
	}
	return r.record(stepCtx, result)
}

func (r runJob) record(ctx context.Context, result events.StepFinished) error {
	return r.Step(ctx, Step{
		Progress: float64(result.Step) / float64(len(r.queued.TechniqueIDs)+1),
		Message:  result.TechniqueID + ": " + result.Status, Output: []events.Event{result},
	})
}

// fileResults ingests the results as one grouping. A run that is still live is about to complete, and is
// filed as such; if a kill overtakes that, it is filed again, and the newer version says so.
func (r runJob) fileResults(ctx context.Context) error {
	run, err := r.Records.Run(ctx, r.queued.RunID)
	if err != nil || len(run.Results) == 0 {
		return err
	}
	if !run.Ended() {
		run.Status, run.CompletedAt = exercise.Completed, &run.ChangedAt
	}
	cause := fmt.Sprint(run.ID, " ", run.Status, " ", r.revising)
	for _, result := range run.Results {
		cause += fmt.Sprint(" ", result.Status, len(result.DetectedBy))
	}
	filed, err := ingestOnce(ctx, r.Job, r.Records, cause, func() (events.IngestRequested, error) {
		return r.ingestRequest(ctx, cause, run)
	})
	if !filed {
		return cmp.Or(err, fault.Conflict("the ingest of the results did not complete"))
	}
	return nil
}

func (r runJob) ingestRequest(ctx context.Context, cause string, run exercise.Run) (events.IngestRequested, error) {
	objects := exercise.Export{Strict: true}.Bundle(run)
	if r.revising {
		objects = slices.DeleteFunc(objects, func(o author.Object) bool { return o["modified"] == nil })
	}
	return r.Ingests.Own(ctx, cause, auth.Addon, objects)
}
