package runner

import (
	"context"
	"errors"
	"fmt"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/job"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/jobqueue"
)

// claim takes a suggested job. It returns none if the job has ended, is another
// worker's, or has had its attempts, in which case it is failed here.
func (c Config) claim(ctx context.Context, worker string, kind Kind, entry jobqueue.Entry) (*Job, error) {
	state, err := job.Load(ctx, c.Store.Log, entry.JobID)
	if err != nil {
		return nil, err
	}
	batch := state.Claim(worker, commands.Now(), c.lease)
	if len(batch) == 0 {
		return nil, nil
	}
	request, err := c.request(ctx, entry)
	if err != nil {
		return nil, err
	}
	j := &Job{
		ID: entry.JobID, Request: request, Resume: state.Resume,
		kind: kind, config: c, logger: c.Logger.With("job_id", entry.JobID, "kind", entry.Kind), state: state,
	}
	if failure, exhausted := batch[0].(events.JobErrored); exhausted {
		if err := j.giveUp(ctx, failure.Error); err != nil {
			return nil, err
		}
	}
	switch err := j.append(ctx, auth.System(request.Tenant), batch...); {
	case errors.Is(err, eventlog.ErrConflict):
		return nil, nil
	case err != nil:
		return nil, err
	case j.state.Status != "":
		j.logger.Error("a job was given up", "attempts", state.Attempts)
		return nil, nil
	}
	j.claimed, j.stepped = j.position, j.position
	return j, nil
}

func (c Config) request(ctx context.Context, entry jobqueue.Entry) (events.Recorded, error) {
	for record, err := range c.Store.Log.Read(ctx, entry.RequestStream, entry.RequestRevision, 1) {
		if err != nil {
			return events.Recorded{}, commands.Explain(err)
		}
		return events.Decode(record.Stored)
	}
	return events.Recorded{}, fmt.Errorf("the log lacks the request for job %s", entry.JobID)
}

func unavailable(err error) bool { return fault.KindOf(err) == fault.KindUnavailable }
