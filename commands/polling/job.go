package polling

import (
	"cmp"
	"context"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/internal/runner"
	"github.com/custody/custody/commands/source"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/outbound"
)

// slots does not follow the number of workers, since a poll mostly waits for its server.
const slots = 4

// Job polls a source. Decide is the work of an ingest, which a poll does within its own job.
func (p *Polls) Job(decide runner.Handler[events.IngestRequested]) runner.Kind {
	kind := runner.NewKind(events.KindPoll, func(ctx context.Context, j *runner.Job, request events.PollRequested) (runner.Done, error) {
		done, err := p.run(ctx, j, request, decide)
		// Any other failure is recorded by giveUp, which is told only its text.
		if pause := outbound.Pause(err); pause > 0 {
			err = cmp.Or(p.Sources.Fail(ctx, j.Requester(), request, fault.Message(err), pause), err)
		}
		return done, err
	})
	kind.Slots, kind.GiveUp = slots, p.giveUp
	return kind
}

// found is what a poll has fetched. Its ingest has no body if that changes nothing.
type found struct {
	fetched events.PollFetched
	ingest  events.IngestRequested
}

func (p *Polls) run(
	ctx context.Context, j *runner.Job, request events.PollRequested, decide runner.Handler[events.IngestRequested],
) (done runner.Done, _ error) {
	f, err := p.foundEarlier(ctx, j.ID)
	if err != nil {
		return done, err
	}
	if f.ingest.Body == "" {
		s, err := p.pollable(ctx, j.Requester(), request.SourceID)
		if err != nil {
			return done, err
		}
		// An earlier attempt may have died between its outcome and the end of the job.
		switch outcome := s.Outcome().(type) {
		case events.PollSucceeded:
			return runner.Done{Result: outcome.PollResult}, nil
		case events.PollFailed:
			return done, fault.Invalid("%s", outcome.Error)
		}
		if f, err = p.find(ctx, j, s, request.Force); err != nil {
			return done, err
		}
	}
	if f.ingest.Body != "" {
		if done, err = decide(ctx, j, f.ingest); err != nil {
			return done, err
		}
	}
	done.Result = f.result()
	return done, p.Sources.Succeed(ctx, j.Requester(), f.fetched, f.result())
}

// find fetches and compares. If there is anything to ingest it records that as a step, after which no attempt fetches again.
func (p *Polls) find(ctx context.Context, j *runner.Job, s source.Source, force bool) (found, error) {
	f := found{fetched: events.PollFetched{SourceID: s.ID, JobID: j.ID}}
	answer, err := p.fetch(ctx, s, force)
	if err != nil {
		return f, err
	}
	switch {
	case answer.Body != nil:
		defer answer.Body.Close()
		// What arrives must not depend on who asked for the poll.
		if f.ingest, err = p.Ingests.Polled(ctx, auth.System(s.Tenant), j.ID, termsOf(s, answer, force), answer.Body); err != nil {
			return f, err
		}
	case answer.Edition:
		f.ingest.Changes = &events.Changes{Unchanged: s.Listed()}
	}
	f.fetched.More = answer.More
	if f.fetched.PollPlace, err = p.Sources.KeepPlace(ctx, answer.Place); err != nil || f.ingest.Body == "" {
		return f, err
	}
	// A fetch can take minutes, in which the source may have been stopped.
	if _, err := p.pollable(ctx, j.Requester(), s.ID); err != nil {
		return f, err
	}
	return f, j.Step(ctx, runner.Step{Output: []events.Event{f.fetched, f.ingest}, Message: "fetched"})
}

// foundEarlier returns the step that find recorded, if it has. That is the job's first, so little is read.
func (p *Polls) foundEarlier(ctx context.Context, jobID string) (f found, _ error) {
	for record, err := range p.Log.Read(ctx, events.JobStream(jobID), 0, 0) {
		if err != nil {
			return f, commands.Explain(err)
		}
		e, err := events.Decode(record.Stored)
		if err != nil {
			return f, err
		}
		switch d := e.Event.(type) {
		case events.PollFetched:
			f.fetched = d
		case events.IngestRequested:
			f.ingest = d
			return f, nil
		}
	}
	return f, nil
}

func (f found) result() (r events.PollResult) {
	if c := f.ingest.Changes; c != nil {
		r = events.PollResult{Added: c.Added, Changed: c.Changed, Unchanged: c.Unchanged, Withdrawn: c.Withdrawn}
	}
	if f.ingest.Body != "" {
		r.IngestID = f.ingest.IngestID
	}
	return r
}

// giveUp records a failure with the source, unless that has been stopped, which says nothing about its health.
func (p *Polls) giveUp(ctx context.Context, j *runner.Job, reason string) error {
	request, ok := j.Request.Event.(events.PollRequested)
	if !ok {
		return nil
	}
	_, err := p.pollable(ctx, j.Requester(), request.SourceID)
	if kind := fault.KindOf(err); kind == fault.KindNotFound || kind == fault.KindConflict {
		return nil
	}
	return p.Sources.Fail(ctx, j.Requester(), request, reason, 0)
}
