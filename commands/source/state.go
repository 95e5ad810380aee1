// Package source keeps the places that a tenant's intelligence comes from.
//
// A source has one turn. Whatever asks for a job on its stream, a poll or a pushed edition, takes the turn and
// holds it until that job ends. So each edition is compared with the whole of the one before, in any process.
package source

import (
	"context"
	"time"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/storage/blob"
)

// Commands are the verbs of a source.
type Commands struct {
	store *commands.Store
	folds *commands.Folds[Source]
	blobs *blob.Store
}

// New returns the commands over a store.
func New(store *commands.Store, blobs *blob.Store) *Commands {
	return &Commands{store: store, folds: commands.NewFolds[Source](store), blobs: blobs}
}

// Source is the fold of one source's stream.
type Source struct {
	ID, Tenant, Kind string
	events.SourceSettings
	// JobID is of the job that took the turn last.
	JobID string

	deleted bool
	// revision is that of the last change to the settings.
	revision   int64
	nextPollAt time.Time
	failures   int
	place      events.PollPlace
	// redefined is set if the place was dropped after the last poll was asked for, whose own place is then void.
	redefined bool
	// listed counts the objects in what the last successful poll found.
	listed int
	// unfinished is set if the poll before the last did not succeed, and so may have ingested a part of what it fetched.
	unfinished bool
	// outcome is the PollSucceeded or PollFailed of the last poll, once it has one.
	outcome events.Event
}

// Evolve implements [commands.State].
func (s Source) Evolve(e events.Recorded) Source {
	switch d := e.Event.(type) {
	case events.SourceCreated:
		s = Source{ID: d.SourceID, Tenant: e.Tenant, Kind: d.Kind, SourceSettings: d.SourceSettings, nextPollAt: d.NextPollAt}
	case events.SourceUpdated:
		// With any of these changed, what the server has already sent is no longer what it would give.
		if d.URL != s.URL || d.Column != s.Column || d.TLP != s.TLP {
			s.place, s.redefined = events.PollPlace{}, true
		}
		s.SourceSettings, s.nextPollAt, s.revision = d.SourceSettings, d.NextPollAt, e.Revision
	case events.SourceDeleted:
		s.deleted, s.Enabled, s.nextPollAt = true, false, time.Time{}
	case events.PollRequested:
		_, succeeded := s.outcome.(events.PollSucceeded)
		s.unfinished = !succeeded
		s.JobID, s.nextPollAt, s.redefined, s.outcome = d.JobID, d.NextPollAt, false, nil
	case events.PollSucceeded:
		s.nextPollAt, s.failures, s.outcome = d.NextPollAt, 0, d
		s.listed = d.Added + d.Changed + d.Unchanged
		if len(d.Place) > 0 || d.PlaceBlob != "" {
			s.place = d.PollPlace
		}
	case events.PollFailed:
		s.nextPollAt, s.failures, s.outcome = d.NextPollAt, s.failures+1, d
	case events.JobRequester:
		s.JobID = d.Job().ID
	}
	return s
}

// visibleTo makes another tenant's source look like one that never was.
func (s Source) visibleTo(by auth.Principal) error {
	if s.ID == "" || s.deleted || s.Tenant != by.Tenant {
		return fault.NotFound("no such source")
	}
	return nil
}

// Load returns a source of the caller's tenant that has not been deleted.
func (c *Commands) Load(ctx context.Context, by auth.Principal, id string) (Source, error) {
	s, err := c.folds.Load(ctx, events.SourceStream(id))
	if err != nil {
		return Source{}, err
	}
	return s, s.visibleTo(by)
}
