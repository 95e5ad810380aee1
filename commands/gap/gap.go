// Package gap starts gap detection. It changes nothing in an investigation, so whoever may read one may ask.
package gap

import (
	"context"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/investigation"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
)

// Commands are the verbs of gap detection.
type Commands struct {
	store          *commands.Store
	investigations *investigation.Commands
}

// New returns the commands over a store.
func New(store *commands.Store, investigations *investigation.Commands) *Commands {
	return &Commands{store: store, investigations: investigations}
}

// Detect queues a detection, and returns its job's id.
func (c *Commands) Detect(ctx context.Context, by auth.Principal, investigationID string) (string, error) {
	i, err := c.investigations.Load(ctx, investigationID)
	if err != nil {
		return "", commands.Explain(err)
	}
	if err := i.MayRead(by); err != nil {
		return "", err
	}
	request := events.GapsRequested{JobID: commands.NewID(ctx), InvestigationID: investigationID}
	_, err = c.store.Append(ctx, by, events.JobStream(request.JobID), eventlog.NoStream, request)
	return request.JobID, commands.Explain(err)
}
