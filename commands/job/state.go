// Package job decides what may happen to a job: who may claim it, and how it ends.
//
// Every append to a job's stream names the revision that it expects, so a job has one
// worker at a time and ends once. The stream may hold a million events of output, so
// its state is read from the tail and never folded from the start.
package job

import (
	"context"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
)

// Commands changes jobs on behalf of people.
type Commands struct{ store *commands.Store }

// New returns the commands over the store.
func New(store *commands.Store) *Commands { return &Commands{store: store} }

// State is what the tail of a job's stream says.
type State struct {
	ID string
	// Revision is that of the stream's last event, or [eventlog.NoStream].
	Revision int64
	// Status is empty while the job lives, and then says how it ended.
	Status string
	// Progress and Resume are those of the last step.
	Progress float64
	Resume   jsontext.Value
	// LeaseUntil is zero while no one has claimed the job, and after a release.
	LeaseUntil time.Time
	// Attempts counts the claims since the last step that were not released.
	Attempts int
}

// Evolve implements [commands.State]. A step sets all that came before it aside.
func (s State) Evolve(e events.Recorded) State {
	switch d := e.Event.(type) {
	case events.JobClaimed:
		s.LeaseUntil, s.Attempts = d.LeaseUntil, s.Attempts+1
	case events.JobRenewed:
		s.LeaseUntil = d.LeaseUntil
	case events.JobProgressed:
		s.LeaseUntil, s.Attempts, s.Progress, s.Resume = d.LeaseUntil, 0, d.Progress, d.Resume
	case events.JobReleased:
		// A claim that made progress is already out of the count.
		s.LeaseUntil, s.Attempts = time.Time{}, max(s.Attempts-1, 0)
	case events.JobEnded:
		s.LeaseUntil, s.Status = time.Time{}, d.Status
	}
	s.Revision = max(s.Revision, e.Revision)
	return s
}

// Load reads a job's stream back to its last step. A job that nobody has touched, or asked for, is live.
func Load(ctx context.Context, log *eventlog.Reader, jobID string) (State, error) {
	return load(ctx, log, jobID, func(e events.Event) bool {
		_, step := e.(events.JobProgressed)
		return step
	})
}

// load folds the job's own events from the newest for which enough holds.
func load(ctx context.Context, log *eventlog.Reader, jobID string, enough func(events.Event) bool) (State, error) {
	state := State{ID: jobID, Revision: eventlog.NoStream}
	var tail []events.Recorded
	for record, err := range log.ReadBack(ctx, events.JobStream(jobID)) {
		if err != nil {
			return State{}, commands.Explain(err)
		}
		state.Revision = max(state.Revision, record.Revision)
		if !record.OfJob() {
			continue
		}
		e, err := events.Decode(record.Stored)
		if err != nil {
			return State{}, err
		}
		tail = append(tail, e)
		if enough(e.Event) {
			break
		}
	}
	for _, e := range slices.Backward(tail) {
		state = state.Evolve(e)
	}
	return state, nil
}
