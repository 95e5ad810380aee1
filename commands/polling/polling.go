// Package polling fetches sources, when their time comes or someone asks.
//
// A poll is one job with at most one ingest. The source's place moves only once all that was fetched
// has been decided, so whenever a process dies, the next poll loses nothing.
package polling

import (
	"context"
	"time"

	"github.com/custody/custody/commands/source"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// Tables say which sources to poll. They only suggest: a source's stream decides whether a poll begins.
type Tables interface {
	// DueSources returns the tenant of each source whose time has come, by the source's id.
	DueSources(ctx context.Context, now time.Time) (map[string]string, error)
	SourceIsRetracted(ctx context.Context, tenant, id string) (bool, error)
}

// Polls starts and runs the polls of every tenant.
type Polls struct {
	Sources *source.Commands
	Tables  Tables
}

// Request starts a poll and returns its job, or else that of the poll which is under way.
func (p *Polls) Request(ctx context.Context, by auth.Principal, id string, force bool) (jobID string, _ error) {
	if err := p.refuseIfRetracted(ctx, by.Tenant, id); err != nil {
		return "", err
	}
	return p.Sources.RequestPoll(ctx, by, id, force)
}

func (p *Polls) refuseIfRetracted(ctx context.Context, tenant, id string) error {
	retracted, err := p.Tables.SourceIsRetracted(ctx, tenant, id)
	if retracted {
		return fault.Conflict("the source is retracted: undo the retraction to poll it again")
	}
	return err
}
