package workbench

import (
	"cmp"
	"context"
	"io"
	"mime"
	"net/http"
	"time"

	"github.com/custody/custody/internal/platform/etag"

	"github.com/custody/custody/commands/report"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	document "github.com/custody/custody/internal/casework/report"
	"github.com/custody/custody/queries"
)

// Reports holds what the routes of reports call.
type Reports struct {
	Queries *queries.Queries
	Reports *report.Commands
}

// Mount adds the routes.
func (r *Reports) Mount(a *api.API) {
	const tag, path = "Reports", "/analysis/reports"
	api.Handle(a, api.Route{
		Method: http.MethodPost, Path: "/analysis/investigations/{id}/report-draft", Need: auth.ReportCreate, Status: http.StatusAccepted,
		Tag: tag, Summary: "Draft a report from an investigation as it stands",
	}, r.request)
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: path, Need: auth.InvestigationReadOwn,
		Tag: tag, Summary: "List the reports of the investigations that you may read",
	}, r.list)
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: path + "/{id}", Need: auth.InvestigationReadOwn, Unhurried: true, Load: api.Export,
		Produces: []string{"text/markdown", "text/html", "application/stix+json"},
		Tag:      tag, Summary: "Read a report as JSON, Markdown, HTML or STIX",
	}, r.read)
	api.Handle(a, api.Route{
		Method: http.MethodPatch, Path: path + "/{id}", Need: auth.ReportCreate,
		Tag: tag, Summary: "Change a draft's title or texts",
	}, r.edit)
	api.Handle(a, api.Route{
		Method: http.MethodPost, Path: path + "/{id}/publish", Need: auth.ReportPublish,
		Tag: tag, Summary: "Publish a report, which freezes it",
	}, r.publish)
}

// ReportSummaryJSON is exported because the OpenAPI generator skips an embedded type that is not.
type ReportSummaryJSON struct {
	ID              string     `json:"id" format:"uuid"`
	ReportID        string     `json:"report_id" format:"uuid" doc:"The id again, under the name that the job's result has for it."`
	InvestigationID string     `json:"investigation_id" format:"uuid"`
	Title           string     `json:"title"`
	ReportType      string     `json:"report_type" enum:"tactical,operational,strategic"`
	TLP             string     `json:"tlp" enum:"clear,green,amber,amber+strict,red"`
	Status          string     `json:"status" enum:"draft,published"`
	AuthorID        string     `json:"author_id" format:"uuid"`
	PublisherID     *string    `json:"publisher_id" format:"uuid"`
	SHA256          *string    `json:"sha256" doc:"Of the published report's Markdown form."`
	Sequence        int64      `json:"sequence" doc:"Of the last event that the draft rests on."`
	CreatedAt       time.Time  `json:"created_at"`
	UpdatedAt       time.Time  `json:"updated_at"`
	PublishedAt     *time.Time `json:"published_at"`
	ETag            string     `json:"etag"`

	RetractedEvidence bool `json:"retracted_evidence" doc:"It holds an object that has since been retracted. Its text stays as it is."`
}

func reportSummaryOf(r queries.ReportSummary) ReportSummaryJSON {
	summary := ReportSummaryJSON{
		ID: r.ID, ReportID: r.ID, InvestigationID: r.InvestigationID, Title: r.Title, ReportType: r.Type, TLP: r.TLP,
		Status: r.Status(), AuthorID: r.AuthorID, Sequence: r.Sequence, CreatedAt: r.CreatedAt.UTC(), UpdatedAt: r.UpdatedAt.UTC(),
		ETag: etag.Of(r.Revision), RetractedEvidence: r.RetractedEvidence,
	}
	if r.PublishedAt != nil {
		summary.PublisherID, summary.SHA256, summary.PublishedAt = &r.PublisherID, &r.SHA256, new(r.PublishedAt.UTC())
	}
	return summary
}

type reportJSON struct {
	ReportSummaryJSON
	Sections           reportSectionsJSON `json:"sections"`
	DisclosureWarnings []string           `json:"disclosure_warnings" doc:"What the report shows that is now above its TLP. A draft with any cannot be published."`
}

type reportSectionsJSON struct {
	ExecutiveSummary string             `json:"executive_summary"`
	KeyFindings      string             `json:"key_findings"`
	Evidence         reportEvidenceJSON `json:"evidence"`
	GapsAndCaveats   string             `json:"gaps_and_caveats"`
	Judgements       string             `json:"judgements"`
	Recommendations  string             `json:"recommendations"`
}

type reportEvidenceJSON struct {
	Items    []reportItemJSON `json:"items"`
	Withheld int              `json:"withheld" doc:"The number of filed objects that are marked above the report's TLP, or hold a value that is."`
	Unmarked *int             `json:"unmarked,omitzero" doc:"The number of items that have no TLP. The first release's drafts lack it."`
}

// reportItemJSON keeps the form that an item has in the job's result.
type reportItemJSON document.Item

func reportSectionsOf(s document.Sections) reportSectionsJSON {
	return reportSectionsJSON{
		ExecutiveSummary: s.ExecutiveSummary, KeyFindings: s.KeyFindings, GapsAndCaveats: s.GapsAndCaveats,
		Judgements: s.Judgements, Recommendations: s.Recommendations,
		Evidence: reportEvidenceJSON{
			Items:    api.Map(s.Evidence.Items, func(i document.Item) reportItemJSON { return reportItemJSON(i) }),
			Withheld: s.Evidence.Withheld, Unmarked: s.Evidence.Unmarked,
		},
	}
}

type reportPath struct {
	ID string `path:"id" format:"uuid"`
}

type reportOrderJSON struct {
	Type string `json:"report_type,omitempty" default:"tactical" byHandler:"default" doc:"tactical (or technical), operational, or strategic (or executive)."`
	TLP  string `json:"tlp,omitempty" default:"amber" byHandler:"default" doc:"Objects that are marked above it are only counted."`
}

func (r *Reports) request(c *api.Call, in struct {
	investigationPath
	Body reportOrderJSON
},
) (startedJSON, error) {
	jobID, err := r.Reports.Request(c, c.By, in.ID, report.Order(in.Body))
	return startedJSON{JobID: jobID}, err
}

func (r *Reports) list(c *api.Call, in struct {
	api.Paging
	InvestigationID string `query:"investigation_id" format:"uuid"`
},
) (api.Page[ReportSummaryJSON], error) {
	page, err := r.Queries.Reports(c, c.By, in.InvestigationID, in.Query())
	return api.PageOf(in.Paging, page, reportSummaryOf), err
}

// reportPolicy lets a report's page have its own styles and nothing else: it quotes hostile text, on the API's origin.
// The UI shows it in a frame.
const reportPolicy = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"

func (r *Reports) read(c *api.Call, in struct {
	reportPath
	Format string `query:"format" default:"json" enum:"json,markdown,html,stix"`
},
) (reportJSON, error) {
	if in.Format == "json" {
		return r.asJSON(c, in.ID)
	}
	found, err := r.Queries.Report(c, c.By, in.ID)
	if err != nil {
		return reportJSON{}, err
	}
	form := map[string]struct {
		mediaType, extension string
		write                func(context.Context, io.Writer, queries.Report) error
	}{
		"markdown": {"text/markdown; charset=utf-8", ".md", r.Queries.WriteReportMarkdown},
		"html":     {"text/html; charset=utf-8", ".html", r.Queries.WriteReportHTML},
		"stix":     {"application/stix+json;version=2.1", ".json", r.Queries.WriteReportBundle},
	}[in.Format]
	header := c.Writer.Header()
	header.Set("Content-Security-Policy", reportPolicy)
	header.Set("X-Frame-Options", "SAMEORIGIN")
	header.Set("Content-Disposition",
		mime.FormatMediaType("inline", map[string]string{"filename": "report-" + found.ID + form.extension}))
	_, err = c.Send(form.mediaType, func(w io.Writer) error { return form.write(c, w, found) })
	if err == nil {
		c.Answer(c.Status, api.Written{})
	}
	return reportJSON{}, err
}

func (r *Reports) asJSON(c *api.Call, id string) (reportJSON, error) {
	found, err := r.Queries.Report(c, c.By, id)
	if err != nil {
		return reportJSON{}, err
	}
	d, err := r.Queries.ReportDocument(c, found)
	if err != nil {
		return reportJSON{}, err
	}
	c.SetETag(etag.Of(found.Revision))
	warnings, err := r.Queries.DisclosureWarnings(c, found, d)
	return reportJSON{reportSummaryOf(found.ReportSummary), reportSectionsOf(d.Sections), warnings}, err
}

// ReportTextsJSON is the sections that can be edited, each in Markdown. The evidence cannot be.
type ReportTextsJSON struct {
	ExecutiveSummary *string `json:"executive_summary,omitempty"`
	KeyFindings      *string `json:"key_findings,omitempty"`
	GapsAndCaveats   *string `json:"gaps_and_caveats,omitempty"`
	Judgements       *string `json:"judgements,omitempty"`
	Recommendations  *string `json:"recommendations,omitempty"`
}

type reportEditJSON struct {
	Title    *string         `json:"title,omitempty" maxLength:"500" byHandler:"maxLength"`
	Sections ReportTextsJSON `json:"sections,omitzero"`
	// A text at the top level wins, so one added to a report that is sent back whole takes effect.
	ReportTextsJSON
}

func (e reportEditJSON) edit() report.Edit {
	edit := report.Edit{Title: e.Title, Texts: map[string]string{}}
	for name, text := range map[string]*string{
		"executive_summary": cmp.Or(e.ExecutiveSummary, e.Sections.ExecutiveSummary),
		"key_findings":      cmp.Or(e.KeyFindings, e.Sections.KeyFindings),
		"gaps_and_caveats":  cmp.Or(e.GapsAndCaveats, e.Sections.GapsAndCaveats),
		"judgements":        cmp.Or(e.Judgements, e.Sections.Judgements),
		"recommendations":   cmp.Or(e.Recommendations, e.Sections.Recommendations),
	} {
		if text != nil {
			edit.Texts[name] = *text
		}
	}
	return edit
}

func (r *Reports) edit(c *api.Call, in struct {
	reportPath
	api.Precondition
	Body reportEditJSON
},
) (reportJSON, error) {
	if err := r.Reports.Edit(c, c.By, in.ID, in.Body.edit()); err != nil {
		return reportJSON{}, err
	}
	return r.asJSON(c, in.ID)
}

func (r *Reports) publish(c *api.Call, in struct {
	reportPath
	api.Precondition
},
) (reportJSON, error) {
	if err := r.Reports.Publish(c, c.By, in.ID); err != nil {
		return reportJSON{}, err
	}
	return r.asJSON(c, in.ID)
}
