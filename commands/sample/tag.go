package sample

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
)

const (
	maxLabel = 1000
	// maxTags keeps an archive's member, which inherits them all, inside one append.
	maxTags = 100
)

// TypedTag is a tag as a caller gave it.
type TypedTag struct{ InvestigationID, LinkType, TenantLabel string }

// Tag sends an analysis's results to an investigation.
// The id need not exist: the ingest rules judge it, with the caller's rights.
func (c *Commands) Tag(ctx context.Context, by auth.Principal, ref Ref, typed TypedTag) error {
	tag, err := typed.read(by, "link_type", "")
	if err != nil {
		return err
	} else if tag.InvestigationID == "" {
		return fault.Invalid("investigation_id is required")
	}
	if err := c.refuseErased(ctx, ref.ID); err != nil {
		return err
	}
	jobID := commands.NewID(ctx)
	_, err = c.decideOnAnalysis(ctx, by, ref, func(a Analysis) ([]events.Event, error) { return a.Tag(tag, jobID) })
	return err
}

// PassTag gives a child a tag of its parent, with the rights of whoever set that. A child that is full goes without.
func (c *Commands) PassTag(ctx context.Context, tenant string, child Ref, tag events.Tag) error {
	_, err := c.decideOnAnalysis(ctx, auth.System(tenant), child, func(a Analysis) ([]events.Event, error) {
		batch, err := a.Tag(tag, uuid.NewString())
		if fault.KindOf(err) == fault.KindConflict {
			return nil, nil
		}
		return batch, err
	})
	return err
}

// Tag sets the tag for one investigation. What it leaves out stays as it was, and a new tag's link is inferred.
// The same again changes nothing unless it comes with more rights, and one with fewer rights displaces nothing.
func (a Analysis) Tag(tag events.Tag, filingJobID string) ([]events.Event, error) {
	i := slices.IndexFunc(a.Tags, func(t events.Tag) bool { return t.InvestigationID == tag.InvestigationID })
	if i < 0 && len(a.Tags) >= maxTags {
		return nil, fault.Conflict("an analysis can have at most %d investigations", maxTags)
	}
	if i >= 0 {
		old := a.Tags[i]
		tag.LinkType, tag.TenantLabel = cmp.Or(tag.LinkType, old.LinkType), cmp.Or(tag.TenantLabel, old.TenantLabel)
		if tag == old || (old.OnlyOwnOf == "" && tag.OnlyOwnOf != "") {
			return nil, nil
		}
	}
	tag.LinkType = cmp.Or(tag.LinkType, string(stix.Inferred))
	return []events.Event{
		events.SampleTagged{AnalysisID: a.AnalysisID, Tag: tag},
		events.FilingRequested{AnalysisID: a.AnalysisID, JobID: filingJobID},
	}, nil
}

func (t TypedTag) read(by auth.Principal, linkField string, linkType stix.LinkType) (tag events.Tag, err error) {
	if strings.TrimSpace(t.LinkType) != "" {
		if linkType, err = input.Enum(linkField, t.LinkType, stix.LinkTypes()...); err != nil {
			return tag, err
		}
	}
	tag.LinkType, tag.OnlyOwnOf = string(linkType), by.OnlyOwn()
	if tag.TenantLabel, err = readLabel("the tenant id", t.TenantLabel); err != nil ||
		strings.TrimSpace(t.InvestigationID) == "" {
		return tag, err
	}
	tag.InvestigationID, err = input.UUID("investigation_id", t.InvestigationID)
	return tag, err
}

// readLabel reads text that a caller typed. With an error it is empty.
func readLabel(field, text string) (string, error) {
	if err := input.Text(field, text); err != nil {
		return "", err
	}
	if text = strings.TrimSpace(text); utf8.RuneCountInString(text) > maxLabel {
		return "", fault.Invalid("%s must be at most %d characters long", field, maxLabel)
	}
	return text, nil
}
