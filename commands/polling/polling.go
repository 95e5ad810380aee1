// Package polling fetches sources, when their time comes or someone asks.
//
// A poll is one job with at most one ingest. The source's place moves only once all that was fetched
// has been decided, so whenever a process dies, the next poll loses nothing.
package polling

import (
	"context"
	"time"

	"github.com/custody/custody/commands/ingest"
	"github.com/custody/custody/commands/source"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/poll"
	"github.com/custody/custody/internal/platform/fault"
)

// Tables say which sources to poll. They only suggest: a source's stream decides whether a poll begins.
type Tables interface {
	// DueSources returns the tenant of each source whose time has come, by the source's id.
	DueSources(ctx context.Context, now time.Time) (map[string]string, error)
	SourceIsRetracted(ctx context.Context, tenant, id string) (bool, error)
	// SourceIsOutOfStep reports whether an undoing has changed what a source lists since its last successful poll.
	SourceIsOutOfStep(ctx context.Context, tenant, id string) (bool, error)
}

// Polls starts and runs the polls of every tenant.
type Polls struct {
	Sources *source.Commands
	Ingests *ingest.Commands
	Fetcher poll.Fetcher
	Log     *eventlog.Reader
	Tables  Tables
}

// Request starts a poll and returns its job, or else that of the poll which is under way.
func (p *Polls) Request(ctx context.Context, by auth.Principal, id string, force bool) (jobID string, _ error) {
	if err := p.refuseIfRetracted(ctx, by.Tenant, id); err != nil {
		return "", err
	}
	return p.Sources.RequestPoll(ctx, by, id, force)
}

// pollable returns a source unless it has been deleted, disabled or retracted.
func (p *Polls) pollable(ctx context.Context, by auth.Principal, id string) (source.Source, error) {
	s, err := p.Sources.Load(ctx, by, id)
	if err != nil {
		return s, err
	}
	if err := s.MayPoll(by); err != nil {
		return s, err
	}
	return s, p.refuseIfRetracted(ctx, by.Tenant, id)
}

func (p *Polls) refuseIfRetracted(ctx context.Context, tenant, id string) error {
	retracted, err := p.Tables.SourceIsRetracted(ctx, tenant, id)
	if retracted {
		return fault.Conflict("the source is retracted: undo the retraction to poll it again")
	}
	return err
}
