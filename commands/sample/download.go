package sample

import (
	"context"
	"io"

	"github.com/google/uuid"

	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/samples/archive"
)

// conventionalPassword is the trade's convention. It keeps a sample from being run or scanned by accident.
const conventionalPassword = "infected"

// Download records that the caller was given the sample, and then writes it as a zip with the usual password.
// The member is named by its hash: a submitted name could make it run on a double click.
func (c *Commands) Download(ctx context.Context, by auth.Principal, ref Ref, to io.Writer) error {
	a, err := c.Load(ctx, by.Tenant, ref)
	if err != nil {
		return err
	} else if a.Held {
		return fault.Conflict("the analysis is quarantined")
	}
	content, err := c.blobs.Open(ctx, a.SHA256)
	if err != nil {
		return err
	}
	defer content.Close()
	downloaded := events.SampleDownloaded{AnalysisID: a.AnalysisID, SHA256: a.SHA256}
	if _, err := c.store.Append(ctx, by, events.SubmissionStream(uuid.NewString()), eventlog.NoStream, downloaded); err != nil {
		return err
	}
	return archive.WriteProtected(to, a.SHA256, content, conventionalPassword)
}
