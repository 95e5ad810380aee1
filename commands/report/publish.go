package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/casework/report"
	"github.com/custody/custody/internal/platform/fault"
)

var errEditedMeanwhile = errors.New("the draft was edited while it was being published")

// Publish freezes a report. Its Markdown is stored rather than written anew for each reader,
// so the hash stays true whatever a later release does to the layout.
func (c *Commands) Publish(ctx context.Context, by auth.Principal, id string) error {
	d, err := c.load(ctx, by, id)
	if err != nil {
		return err
	}
	for {
		if err := c.publishOnce(ctx, by, d); !errors.Is(err, errEditedMeanwhile) {
			return err
		}
	}
}

func (c *Commands) publishOnce(ctx context.Context, by auth.Principal, d Draft) error {
	stream := events.ReportStream(d.ID)
	seen, err := c.changes.Load(ctx, stream)
	if err != nil {
		return err
	}
	if err := cmp.Or(seen.mayPublish(by), seen.check(ctx)); err != nil {
		return err
	}
	r := seen.applyTo(d)
	if err := c.checkDisclosure(ctx, by.Tenant, r, d.objectsBlob); err != nil {
		return err
	}
	r.Status, r.Publisher, r.PublishedAt = report.StatusPublished, by.Name, commands.Now()
	r.UpdatedAt = r.PublishedAt
	hash, err := c.storeBlob(ctx, r.WriteMarkdown)
	if err != nil {
		return fmt.Errorf("store report %s: %w", d.ID, err)
	}
	_, err = c.changes.Decide(ctx, by, stream, func(changes Changes) ([]events.Event, error) {
		return changes.Publish(by, d, Proof{Of: seen, SHA256: hash, At: r.PublishedAt})
	})
	return err
}

func (c *Commands) checkDisclosure(ctx context.Context, tenant string, r report.Report, objectsBlob string) error {
	if c.Workspace == nil {
		return nil
	}
	objects, err := c.blobs.Open(ctx, objectsBlob)
	if err != nil {
		return fmt.Errorf("read the objects of report %s: %w", r.ID, err)
	}
	defer objects.Close()
	warnings, err := r.DisclosureWarnings(ctx, c.Workspace(tenant, r.InvestigationID), objects)
	if err == nil && len(warnings) > 0 {
		return fault.Conflict("the draft shows what its TLP does not allow; edit it, or draft a new one. %s", strings.Join(warnings, " "))
	}
	return err
}

// Proof is the stored Markdown of a draft with some changes.
type Proof struct {
	Of     Changes
	SHA256 string
	At     time.Time
}

// Publish accepts a proof only if it has every edit.
func (c Changes) Publish(by auth.Principal, d Draft, proof Proof) ([]events.Event, error) {
	if err := c.mayPublish(by); err != nil {
		return nil, err
	}
	if c.edits != proof.Of.edits {
		return nil, errEditedMeanwhile
	}
	return []events.Event{events.ReportPublished{
		ReportID: d.ID, InvestigationID: d.InvestigationID, SHA256: proof.SHA256, PublishedAt: proof.At,
	}}, nil
}

func (c Changes) mayPublish(by auth.Principal) error {
	if err := by.Need(auth.ReportPublish); err != nil {
		return err
	}
	if c.published {
		return fault.Conflict("the report is already published")
	}
	return nil
}
