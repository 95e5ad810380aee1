package runner

import (
	"context"
	"fmt"

	"github.com/custody/custody/events"
)

// Kind is one kind of job and its handler.
type Kind struct {
	Name string
	// Slots is how many run at once in this process; 0 means [Config.Workers].
	Slots int
	// Run does the job, from [Job.Resume] on, and returns soon after its context ends.
	// An error or a panic fails the job, with [fault.Message] as the reason. After an error
	// of [fault.KindUnavailable] it is run again, from its last step.
	Run func(ctx context.Context, j *Job) (Done, error)
	// GiveUp, if set, ends what a job holds outside its own stream, before the job is failed. It may be called twice.
	GiveUp func(ctx context.Context, j *Job, reason string) error
}

// Handler is a [Kind.Run] that is given the event which asked for the job.
type Handler[R events.Event] func(ctx context.Context, j *Job, request R) (Done, error)

// NewKind returns a kind whose jobs are asked for by events of type R. A job with any other request fails.
func NewKind[R events.Event](name string, handle Handler[R]) Kind {
	return Kind{Name: name, Run: func(ctx context.Context, j *Job) (Done, error) {
		request, ok := j.Request.Event.(R)
		if !ok {
			return Done{}, fmt.Errorf("a job of kind %s cannot be asked for by %T", name, j.Request.Event)
		}
		return handle(ctx, j, request)
	}}
}

// NewKindOfEither is [NewKind] for jobs that two types of event ask for.
func NewKindOfEither[A, B events.Event](name string, handleA Handler[A], handleB Handler[B]) Kind {
	return NewKind(name, func(ctx context.Context, j *Job, request events.Event) (Done, error) {
		if a, ok := request.(A); ok {
			return handleA(ctx, j, a)
		}
		return NewKind(name, handleB).Run(ctx, j)
	})
}
