package workbench

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/custody/custody/commands/investigation"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/queries"
)

func (w *Workbench) mountInvestigations(a *api.API) {
	const tag, path = "Investigations", "/analysis/investigations"
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: path, Need: auth.InvestigationReadOwn,
		Tag: tag, Summary: "List the investigations that you may read",
	}, w.listInvestigations)
	api.Handle(a, api.Route{
		Method: http.MethodPost, Path: path, Need: auth.InvestigationCreate, Status: http.StatusCreated,
		Tag: tag, Summary: "Open an investigation",
	}, w.createInvestigation)
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: path + "/{id}", Need: auth.InvestigationReadOwn,
		Tag: tag, Summary: "Read an investigation",
	}, w.readInvestigation)
	api.Handle(a, api.Route{
		Method: http.MethodPatch, Path: path + "/{id}", Need: auth.InvestigationUpdateOwn,
		Tag: tag, Summary: "Change some of an investigation's fields",
	}, w.updateInvestigation)
	api.Handle(a, api.Route{
		Method: http.MethodDelete, Path: path + "/{id}", Need: auth.InvestigationDeleteOwn, Status: http.StatusNoContent,
		Tag: tag, Summary: "Delete an investigation, and keep its objects and its history",
	}, w.deleteInvestigation)
}

// InvestigationSummaryJSON is exported because the OpenAPI generator skips an embedded type that is not.
type InvestigationSummaryJSON struct {
	ID            string    `json:"id" format:"uuid"`
	Title         string    `json:"title"`
	Description   string    `json:"description"`
	Status        string    `json:"status" enum:"open,in_progress,review,closed"`
	OwnerID       string    `json:"owner_id" format:"uuid"`
	Members       []string  `json:"members"`
	TenantID      string    `json:"tenant_id"`
	CampaignIDs   []string  `json:"campaign_ids"`
	EvidenceCount int64     `json:"evidence_count"`
	CreatedAt     time.Time `json:"created_at"`
	UpdatedAt     time.Time `json:"updated_at"`
}

func investigationSummaryOf(i queries.InvestigationSummary) InvestigationSummaryJSON {
	return InvestigationSummaryJSON{
		ID: i.ID, Title: i.Title, Description: i.Description, Status: i.Status,
		OwnerID: i.OwnerID, Members: i.Members, TenantID: i.Tenant, CampaignIDs: i.CampaignIDs,
		EvidenceCount: i.EvidenceCount, CreatedAt: i.CreatedAt.UTC(), UpdatedAt: i.UpdatedAt.UTC(),
	}
}

type investigationJSON struct {
	InvestigationSummaryJSON
	Hypotheses  []hypothesisJSON `json:"hypotheses" doc:"Oldest first."`
	Notes       []noteJSON       `json:"notes" doc:"Oldest first."`
	Indicators  []string         `json:"indicators" doc:"The ids of the first 1,000 indicators that were filed."`
	Observables []string         `json:"observables" doc:"The ids of the first 1,000 other objects that were filed."`
}

// setETag tags the answer with the revision of what people have decided.
// What an ingest files does not move it, so a busy feed never makes an edit stale.
func setETag(c *api.Call, revision int64) {
	c.Writer.Header().Set("ETag", `"`+strconv.FormatInt(revision, 10)+`"`)
}

func sendInvestigation(c *api.Call, i queries.Investigation) investigationJSON {
	setETag(c, i.Revision)
	return investigationJSON{
		InvestigationSummaryJSON: investigationSummaryOf(i.InvestigationSummary),
		Hypotheses:               api.Map(i.Hypotheses, hypothesisOf), Notes: api.Map(i.Notes, noteOf),
		Indicators: i.Indicators, Observables: i.Observables,
	}
}

type investigationPath struct {
	ID string `path:"id" format:"uuid"`
}

// investigationWrite is embedded in the input of every route that changes an investigation.
type investigationWrite struct {
	investigationPath
	IfMatch string `header:"If-Match" doc:"The investigation's ETag. If it has changed since, the answer is 412."`
}

// target also takes a tag without its quotes, which shells eat, or one that a compressing proxy made weak.
func (in investigationWrite) target() investigation.Target {
	target := investigation.Target{ID: in.ID}
	if in.IfMatch == "" || in.IfMatch == "*" {
		return target
	}
	target.IfRevision = []int64{}
	for tag := range strings.SplitSeq(in.IfMatch, ",") {
		tag = strings.Trim(strings.TrimPrefix(strings.TrimSpace(tag), "W/"), `"`)
		if revision, err := strconv.ParseInt(tag, 10, 64); err == nil {
			target.IfRevision = append(target.IfRevision, revision)
		}
	}
	return target
}

func (w *Workbench) listInvestigations(c *api.Call, in struct {
	api.Paging
	Status string `query:"status" enum:"open,in_progress,review,closed"`
	Text   string `query:"q" doc:"Text in the title or the description, in any letter case."`
},
) (api.Page[InvestigationSummaryJSON], error) {
	page, err := w.Queries.Investigations(c, c.By, queries.InvestigationFilter{Status: in.Status, Text: in.Text}, in.Query())
	return api.PageOf(in.Paging, page, investigationSummaryOf), err
}

type newInvestigationJSON struct {
	Title       string `json:"title" maxLength:"500" byHandler:"maxLength"`
	Description string `json:"description,omitempty" maxLength:"100000" byHandler:"maxLength"`
}

// createInvestigation answers from the fold: were the read models behind, a 503 would have the client open a second one.
func (w *Workbench) createInvestigation(c *api.Call, in struct{ Body newInvestigationJSON }) (investigationJSON, error) {
	i, err := w.Investigations.Create(c, c.By, in.Body.Title, in.Body.Description)
	if err != nil {
		return investigationJSON{}, err
	}
	c.Writer.Header().Set("Location", c.Request.URL.JoinPath(i.ID).Path)
	return sendInvestigation(c, queries.Investigation{InvestigationSummary: queries.InvestigationSummary{
		ID: i.ID, Tenant: i.Tenant, Title: i.Title, Description: i.Description, Status: i.Status,
		OwnerID: i.OwnerID, Revision: i.Revision, CreatedAt: i.CreatedAt, UpdatedAt: i.CreatedAt,
	}}), nil
}

func (w *Workbench) readInvestigation(c *api.Call, in investigationPath) (investigationJSON, error) {
	i, err := w.Queries.Investigation(c, c.By, in.ID)
	if err != nil {
		return investigationJSON{}, err
	}
	return sendInvestigation(c, i), nil
}

type investigationEditJSON struct {
	Title       *string   `json:"title,omitempty" maxLength:"500" byHandler:"maxLength"`
	Description *string   `json:"description,omitempty" maxLength:"100000" byHandler:"maxLength"`
	Status      *string   `json:"status,omitempty" enum:"open,in_progress,review,closed" byHandler:"enum"`
	Members     *[]string `json:"members,omitempty" doc:"User ids. The list replaces the present one."`
	CampaignIDs *[]string `json:"campaign_ids,omitempty" doc:"The list replaces the present one."`
}

func (w *Workbench) updateInvestigation(c *api.Call, in struct {
	investigationWrite
	Body investigationEditJSON
},
) (investigationJSON, error) {
	if err := w.Investigations.Update(c, c.By, in.target(), investigation.Edit(in.Body)); err != nil {
		return investigationJSON{}, err
	}
	return w.readInvestigation(c, in.investigationPath)
}

func (w *Workbench) deleteInvestigation(c *api.Call, in investigationWrite) (api.None, error) {
	return api.None{}, w.Investigations.Delete(c, c.By, in.target())
}
