// Package work runs jobs, in any number of processes at once, and holds the built-in kinds of job.
//
// A job's steps are each recorded once and it ends once, whoever crashes, stalls or cancels. A handler
// may be run again from its last step, so between two steps it must do nothing that cannot be repeated.
//
// # A new kind of job
//
// An event asks for the job by implementing events.JobRequester. The handler lives beside its noun, in
// commands/<noun>/job.go. It imports commands/internal/runner, not this package, and is given its request:
//
//	// Job counts an investigation's objects.
//	func (c *Commands) Job() runner.Kind { return runner.NewKind(events.KindCount, c.count) }
//
//	func (c *Commands) count(ctx context.Context, j *runner.Job, request events.CountRequested) (runner.Done, error) {
//		if err := j.Step(ctx, runner.Step{Progress: 0.1, Message: "counting"}); err != nil {
//			return runner.Done{}, err
//		}
//		n, err := c.objects.Count(ctx, j.Request.Tenant, request.InvestigationID)
//		return runner.Done{Result: n}, err
//	}
//
// The server adds the kind to those that it passes to [Run]:
//
//	app.jobs = append(app.jobs, counts.Job())
package work

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/commands/internal/runner"
)

type (
	// Kind is one kind of job and its handler.
	Kind = runner.Kind
	// Job is one attempt at a job.
	Job = runner.Job
	// Step is a part of a job that, once recorded, is never done again.
	Step = runner.Step
	// Done is the last output of a job and its result, which are recorded together with its end.
	Done = runner.Done
	// Config is what the workers of one process need.
	Config = runner.Config
	// Queue suggests jobs, the most urgent of each kind first.
	Queue = runner.Queue
	// Projector tells how far the read models are.
	Projector = runner.Projector
)

// Run claims and runs jobs until the context ends. It then stops those that are
// running and releases them, so that the next process takes them up at once.
func Run(ctx context.Context, c Config, kinds ...Kind) error { return runner.Run(ctx, c, kinds...) }

// encode gives the form in which the runner stores a result or a resume state.
func encode(value any) (jsontext.Value, error) { return runner.Encode(value) }
