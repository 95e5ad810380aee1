// Package report decides the life of a report: requested, drafted, edited, published.
//
// A draft holds its own copy of the evidence, so only an edit changes what it shows. Edits and
// publishing share one stream, so the published text has every acknowledged edit, and none follows it.
package report

import (
	"context"
	"fmt"
	"io"

	"github.com/custody/custody/internal/casework/disclosure"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/investigation"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/storage/blob"
)

// Commands are the verbs of a report.
type Commands struct {
	// Workspace is what publishing checks a draft against. The race is harmless: a published report warns of what changes later.
	Workspace func(tenant, investigationID string) disclosure.Workspace

	store          *commands.Store
	blobs          *blob.Store
	investigations *investigation.Commands
	drafts         *commands.Folds[draftState]
	changes        *commands.Folds[Changes]
}

// New returns the commands over a store.
func New(store *commands.Store, blobs *blob.Store, investigations *investigation.Commands) *Commands {
	return &Commands{
		store: store, blobs: blobs, investigations: investigations,
		drafts: commands.NewFolds[draftState](store), changes: commands.NewFolds[Changes](store),
	}
}

// jobOf derives the job's id from the report's, so that a command finds the draft in the log.
func jobOf(reportID string) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte(events.ReportStream(reportID))).String()
}

// load returns a draft that the caller may read.
func (c *Commands) load(ctx context.Context, by auth.Principal, id string) (Draft, error) {
	job, err := c.drafts.Load(ctx, events.JobStream(jobOf(id)))
	if err != nil {
		return Draft{}, err
	}
	d := job.draft
	if d.ID == "" {
		return d, fault.NotFound("no such report")
	}
	if d.Investigation, err = c.investigations.Load(ctx, d.InvestigationID); err != nil {
		return d, err
	}
	if err := d.Investigation.MayRead(by); fault.KindOf(err) == fault.KindNotFound {
		return d, fault.NotFound("no such report")
	} else if err != nil {
		return d, err
	}
	sections, err := c.blobs.Get(ctx, job.sectionsBlob)
	if err != nil {
		return d, fmt.Errorf("read the sections of report %s: %w", id, err)
	}
	return d, json.Unmarshal(sections, &d.Sections)
}

// storeBlob stores what write produces, and returns its hash.
func (c *Commands) storeBlob(ctx context.Context, write func(io.Writer) error) (string, error) {
	w, err := c.blobs.Create(ctx)
	if err != nil {
		return "", err
	}
	defer w.Discard()
	if err := write(w); err != nil {
		return "", err
	}
	return w.Commit(ctx)
}
