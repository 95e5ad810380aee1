package queries

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/custody/custody/internal/platform/fault"

	"github.com/go-json-experiment/json"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/casework/report"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/intel/stix/author"
)

// ReportSummary is a report without its sections. What publishing sets is empty in a draft.
type ReportSummary struct {
	ID, InvestigationID, Title, Type, TLP string
	AuthorID, Author                      string
	PublisherID, Publisher, SHA256        string
	Sequence                              int64
	CreatedAt, UpdatedAt                  time.Time
	PublishedAt                           *time.Time
	Revision                              int
	// RetractedEvidence is set if it holds an object that is now retracted.
	RetractedEvidence bool `db:"-"`
}

const (
	reportColumns = `r.id, r.investigation, r.title, r.type, r.tlp, r.author_id, r.author_name,
		r.publisher_id, r.publisher_name, r.sha256, r.rests_on, r.created_at, r.updated_at, r.published_at, r.revision`
	reportsWithInvestigation = `report r JOIN investigation i ON i.id = r.investigation`
)

// Status is draft or published.
func (r ReportSummary) Status() string {
	if r.PublishedAt == nil {
		return report.StatusDraft
	}
	return report.StatusPublished
}

// Report is a report with what its forms are made from. Each form reads only the blobs that it needs.
type Report struct {
	ReportSummary
	SectionsBlob, ObjectsBlob string
	Edits                     map[string]string
	Tenant                    string
}

// Reports lists those that the caller may read, newest first: of one investigation, or without an id, of all.
func (q *Queries) Reports(ctx context.Context, by auth.Principal, investigationID string, p Paging) (Page[ReportSummary], error) {
	var f filter
	readableBy(&f, by)
	if investigationID != "" {
		f.and("r.investigation = ?", investigationID)
	}
	return read(ctx, q, by.Tenant, func(v view) (page Page[ReportSummary], err error) {
		if investigationID != "" {
			if err := v.mayRead(ctx, by, investigationID); err != nil {
				return page, err
			}
		}
		if page, err = list[ReportSummary](ctx, v, reportColumns, reportsWithInvestigation, f, "r.sequence DESC", p); err != nil {
			return page, err
		}
		return page, q.flagReports(ctx, v, by.Tenant, page.Items)
	})
}

// Report returns one whose investigation the caller may read.
func (q *Queries) Report(ctx context.Context, by auth.Principal, id string) (Report, error) {
	return read(ctx, q, by.Tenant, func(v view) (Report, error) {
		r, err := one[Report](ctx, v, "report",
			"SELECT "+reportColumns+", r.sections_blob, r.objects_blob, r.edits, i.tenant FROM "+reportsWithInvestigation+" WHERE r.id = $1 AND i.tenant = $2", id, by.Tenant)
		if err != nil {
			return r, err
		}
		if err := v.mayRead(ctx, by, r.InvestigationID); err != nil {
			return r, err
		}
		summary := []ReportSummary{r.ReportSummary}
		err = q.flagReports(ctx, v, by.Tenant, summary)
		r.ReportSummary = summary[0]
		return r, err
	})
}

// ReportDocument returns the report as it now reads. It needs no fence, since a blob never changes.
func (q *Queries) ReportDocument(ctx context.Context, r Report) (d report.Report, err error) {
	d = report.Report{
		ID: r.ID, InvestigationID: r.InvestigationID, Title: r.Title, Status: r.Status(), Type: report.Type(r.Type),
		Author: r.Author, Publisher: r.Publisher, SHA256: r.SHA256, Sequence: r.Sequence,
		CreatedAt: r.CreatedAt.UTC(), UpdatedAt: r.UpdatedAt.UTC(),
	}
	if r.PublishedAt != nil {
		d.PublishedAt = r.PublishedAt.UTC()
	}
	if d.TLP, err = stix.ParseTLP("tlp", r.TLP); err != nil {
		return d, err
	}
	drafted, err := q.blobs.Get(ctx, r.SectionsBlob)
	if err == nil {
		err = json.Unmarshal(drafted, &d.Sections)
	}
	if err != nil {
		return d, fmt.Errorf("read the sections of report %s: %w", r.ID, err)
	}
	d.Sections = d.Sections.Edited(r.Edits)
	return d, nil
}

// DisclosureWarnings says what a report shows that is now above its TLP.
func (q *Queries) DisclosureWarnings(ctx context.Context, r Report, d report.Report) ([]string, error) {
	if d.TLP == stix.Red {
		return nil, nil
	}
	objects, err := q.blobs.Open(ctx, r.ObjectsBlob)
	if err != nil {
		return nil, fmt.Errorf("read the objects of report %s: %w", r.ID, err)
	}
	defer objects.Close()
	return d.DisclosureWarnings(ctx, q.Workspace(r.Tenant, r.InvestigationID), objects)
}

// reportToHandOut is the document for a file. A draft is checked anew: it may have been edited, and markings may have risen.
func (q *Queries) reportToHandOut(ctx context.Context, r Report) (report.Report, error) {
	d, err := q.ReportDocument(ctx, r)
	if err != nil || r.PublishedAt != nil {
		return d, err
	}
	return d.Disclosed(ctx, q.Workspace(r.Tenant, r.InvestigationID))
}

// WriteReportMarkdown writes a draft as it now reads, and a published report as the bytes that its hash names.
func (q *Queries) WriteReportMarkdown(ctx context.Context, w io.Writer, r Report) error {
	if r.SHA256 == "" {
		d, err := q.reportToHandOut(ctx, r)
		if err != nil {
			return err
		}
		return d.WriteMarkdown(w)
	}
	published, err := q.blobs.Open(ctx, r.SHA256)
	if err != nil {
		return fmt.Errorf("read published report %s: %w", r.ID, err)
	}
	defer published.Close()
	_, err = io.Copy(w, published)
	return err
}

// WriteReportHTML writes the report as a page that stands alone.
func (q *Queries) WriteReportHTML(ctx context.Context, w io.Writer, r Report) error {
	d, err := q.reportToHandOut(ctx, r)
	if err != nil {
		return err
	}
	return d.WriteHTML(w)
}

// WriteReportBundle writes the report, and then its objects as they were at drafting, one at a time.
func (q *Queries) WriteReportBundle(ctx context.Context, w io.Writer, r Report) error {
	d, err := q.reportToHandOut(ctx, r)
	if err != nil {
		return err
	}
	if r.PublishedAt == nil {
		warnings, err := q.DisclosureWarnings(ctx, r, d)
		if len(warnings) > 0 {
			err = fault.Conflict("the draft's objects show what its TLP no longer allows; draft a new one. %s", strings.Join(warnings, " "))
		}
		if err != nil {
			return err
		}
	}
	frozen, err := q.blobs.Open(ctx, r.ObjectsBlob)
	if err != nil {
		return fmt.Errorf("read the objects of report %s: %w", r.ID, err)
	}
	defer frozen.Close()
	refs, each, err := report.ReadFrozen(frozen)
	if err != nil {
		return fmt.Errorf("read the objects of report %s: %w", r.ID, err)
	}
	var unread error
	err = author.WriteBundle(w, author.ID("bundle", r.ID, author.Timestamp(r.UpdatedAt)), func(yield func([]byte) bool) {
		if yield(d.Object(refs).JSON()) {
			unread = each(yield)
		}
	})
	return errors.Join(unread, err)
}
