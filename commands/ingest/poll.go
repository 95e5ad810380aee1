package ingest

import (
	"context"
	"io"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
)

// Polled compares what a poll has fetched with what its source has brought before, and stores it if it changes anything.
//
// The request always has its Changes. If it has no Body, there is nothing to ingest. Otherwise the caller
// appends it to the stream of its job, which holds the source's turn, and runs it there.
// A body that is malformed, past a limit or a doubtful edition is refused with a fault that names the cause.
func (c *Commands) Polled(ctx context.Context, by auth.Principal, jobID string, t Terms, body io.Reader) (events.IngestRequested, error) {
	t.polled = true
	r, err := c.checkAndReceive(ctx, by, t, body)
	if err != nil {
		return events.IngestRequested{}, err
	}
	defer r.discard()
	request, err := r.keep(ctx)
	request.IngestID, request.JobID = commands.DerivedID(jobID, "ingest"), jobID
	return request, err
}

// PreviewPolled is [Commands.Preview] for what a poll would fetch. The source need not exist yet.
func (c *Commands) PreviewPolled(ctx context.Context, by auth.Principal, t Terms, body io.Reader) (Preview, error) {
	t.polled = true
	return c.Preview(ctx, by, t, body)
}
