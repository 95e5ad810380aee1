package runner

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/job"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/truncate"
)

// maxText cuts a message or a reason, so that neither can outgrow an append.
const maxText = 4 << 10

// Job is one attempt at a job.
type Job struct {
	ID string
	// Request is the event that asked for the job.
	Request events.Recorded
	// Resume is what the last step of an earlier attempt left, or nil.
	Resume jsontext.Value

	kind    Kind
	config  Config
	logger  *slog.Logger
	claimed eventlog.Position
	// running is the handler's context, which interrupt ends.
	running   context.Context
	interrupt context.CancelCauseFunc
	// done is what the handler last returned.
	done Done

	// mu lines up the handler's appends and the renewals.
	mu    sync.Mutex
	state job.State
	// position is that of the last append, and stepped that of the last step or else the claim.
	position, stepped eventlog.Position
	// lost is why this attempt may append no more.
	lost error
}

// Step is a part of a job that, once recorded, is never done again.
type Step struct {
	// Progress is from 0 to 1. One below the last leaves it as it is.
	Progress float64
	Message  string
	// Resume is all that a later attempt needs to carry on from here. Nil keeps the previous.
	Resume any
	Output []events.Event
	// Results are shown to whoever watches the job, one by one.
	Results []any
}

// Done is the last output of a job and its result, which are recorded together with its end.
type Done struct {
	Result any
	Output []events.Event
}

// Step records a step in one append, and renews the lease. It then waits until the read models
// hold the step before, which keeps a fast job from running so far ahead that every query stalls.
// After an error the handler must return.
func (j *Job) Step(ctx context.Context, s Step) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	previous, err := j.record(ctx, s)
	if err != nil {
		return err
	}
	// The step stands even if the wait is cut short, which the handler learns from its context.
	_ = j.config.Projector.Await(ctx, previous)
	return nil
}

func (j *Job) record(ctx context.Context, s Step) (previous eventlog.Position, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	batch, err := j.eventsOf(s)
	if err != nil {
		return previous, err
	}
	if err := j.append(ctx, j.Requester(), batch...); err != nil {
		return previous, err
	}
	previous, j.stepped = j.stepped, j.position
	return previous, nil
}

func (j *Job) eventsOf(s Step) (batch []events.Event, err error) {
	batch = slices.Clip(s.Output)
	for _, result := range s.Results {
		value, err := Encode(result)
		if err != nil {
			return nil, err
		}
		batch = append(batch, events.JobYielded{JobID: j.ID, Result: value})
	}
	closing := events.JobProgressed{
		JobID: j.ID, Progress: j.state.Progress, Message: CutText(s.Message),
		Resume: j.state.Resume, LeaseUntil: commands.Now().Add(j.config.lease),
	}
	if s.Progress > closing.Progress { // never true of NaN
		closing.Progress = min(s.Progress, 1)
	}
	if s.Resume != nil {
		closing.Resume, err = Encode(s.Resume)
	}
	return append(batch, closing), err
}

// append adds to the job's stream, with mu held.
//
// A conflict means that the job was cancelled or taken over. No answer means that the append may
// yet land. Either way this attempt is over: the next one learns from the log what was recorded.
func (j *Job) append(ctx context.Context, by auth.Principal, batch ...events.Event) error {
	if j.lost != nil {
		return j.lost
	}
	// An append that a shutdown cut short would leave the revision unknown, and the job unreleased.
	ctx = commands.CausedBy(context.WithoutCancel(ctx), j.Request)
	appended, err := j.config.Store.Append(ctx, by, events.JobStream(j.ID), j.state.Revision, batch...)
	if losesJob(err) {
		j.lost = err
		if j.interrupt != nil {
			j.interrupt(err)
		}
	}
	if err != nil {
		return err
	}
	for _, e := range appended.Events {
		j.state = j.state.Evolve(e)
	}
	j.position = appended.Position
	return nil
}

func losesJob(err error) bool {
	return errors.Is(err, eventlog.ErrConflict) || errors.Is(err, eventlog.ErrUnavailable)
}

// Lost reports whether the handler's context has ended because the job was cancelled or taken over, or
// the log did not answer. If it has ended otherwise, the process is shutting down, and the job is still held.
func (j *Job) Lost() bool { return j.running != nil && losesJob(context.Cause(j.running)) }

// Requester is who asked for the job, without their rights. What the job records is in their name.
func (j *Job) Requester() auth.Principal {
	return auth.Principal{Actor: auth.Actor(j.Request.Actor), Tenant: j.Request.Tenant}
}

// Encode gives the form in which a result or a resume state is stored.
func Encode(value any) (jsontext.Value, error) {
	text, err := json.Marshal(value, json.Deterministic(true), jsontext.PreserveRawStrings(true))
	if err != nil {
		return nil, fmt.Errorf("encode a job's %T: %w", value, err)
	}
	return text, nil
}

// CutText shortens a message or a reason to what a job may record.
func CutText(text string) string { return truncate.BytesReplacingInvalid(text, maxText) }

// Resumed reads what the last step of an earlier attempt left. On a fresh job it leaves into as it is.
func (j *Job) Resumed(into any) error {
	if len(j.Resume) == 0 {
		return nil
	}
	return json.Unmarshal(j.Resume, into)
}
