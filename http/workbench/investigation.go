package workbench

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/custody/custody/internal/platform/etag"

	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"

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
	ID            string     `json:"id" format:"uuid"`
	Title         string     `json:"title"`
	Description   string     `json:"description"`
	Status        string     `json:"status" enum:"open,in_progress,review,closed"`
	OwnerID       string     `json:"owner_id" format:"uuid"`
	Members       []string   `json:"members"`
	TenantID      string     `json:"tenant_id"`
	CampaignIDs   []string   `json:"campaign_ids"`
	EvidenceCount int64      `json:"evidence_count"`
	CreatedAt     time.Time  `json:"created_at"`
	UpdatedAt     time.Time  `json:"updated_at"`
	AssigneeID    *string    `json:"assignee_id" format:"uuid"`
	Severity      *string    `json:"severity" doc:"informational, low, medium, high or critical."`
	DueAt         *time.Time `json:"due_at"`
	Tags          []string   `json:"tags"`
	Resolution    *string    `json:"resolution" doc:"true_positive, false_positive, benign or inconclusive."`
	Visibility    string     `json:"visibility" enum:"members,team"`
}

func investigationSummaryOf(i queries.InvestigationSummary) InvestigationSummaryJSON {
	return InvestigationSummaryJSON{
		ID: i.ID, Title: i.Title, Description: i.Description, Status: i.Status,
		OwnerID: i.OwnerID, Members: i.Members, TenantID: i.Tenant, CampaignIDs: i.CampaignIDs,
		EvidenceCount: i.EvidenceCount, CreatedAt: i.CreatedAt.UTC(), UpdatedAt: i.UpdatedAt.UTC(),
		AssigneeID: api.OrNull(i.AssigneeID), Severity: api.OrNull(i.Severity), DueAt: inUTC(i.DueAt), Tags: i.Tags,
		Resolution: api.OrNull(i.Resolution), Visibility: i.Visibility,
	}
}

type investigationJSON struct {
	InvestigationSummaryJSON
	Hypotheses  []hypothesisJSON       `json:"hypotheses" doc:"Oldest first."`
	Notes       api.LazyList[noteJSON] `json:"notes" doc:"Oldest first."`
	NoteCount   int                    `json:"note_count" doc:"Of all the notes, however many are shown."`
	Indicators  []string               `json:"indicators" doc:"The ids of the first 1,000 indicators that were filed."`
	Observables []string               `json:"observables" doc:"The ids of the first 1,000 other objects that were filed."`
}

// setETag tags the answer with the revision of what people have decided.
// What an ingest files does not move it, so a busy feed never makes an edit stale.
func setETag(c *api.Call, revision int64) {
	c.SetETag(etag.Of(revision))
}

func (w *Workbench) sendInvestigation(c *api.Call, i queries.Investigation, shown notesShown) investigationJSON {
	setETag(c, i.Revision)
	hypothesis := func(h queries.Hypothesis) hypothesisJSON { return hypothesisOf(h, i.RetractedCitations) }
	return investigationJSON{
		InvestigationSummaryJSON: investigationSummaryOf(i.InvestigationSummary),
		Hypotheses:               api.Map(i.Hypotheses, hypothesis), Notes: api.MapLazily(w.Queries.NewestNotes(c, i, shown.Notes), noteOf),
		Indicators: i.Indicators, Observables: i.Observables, NoteCount: i.NoteCount,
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
	Status     string    `query:"status" enum:"open,in_progress,review,closed"`
	Text       string    `query:"q" doc:"Text in the title, the description or a note, in any letter case."`
	AssigneeID string    `query:"assignee_id" doc:"A user's id, or me."`
	OwnerID    string    `query:"owner_id" doc:"A user's id, or me."`
	Severity   string    `query:"severity" enum:"informational,low,medium,high,critical"`
	Tag        string    `query:"tag" doc:"In any letter case."`
	Resolution string    `query:"resolution" enum:"true_positive,false_positive,benign,inconclusive"`
	Visibility string    `query:"visibility" enum:"members,team"`
	DueBefore  time.Time `query:"due_before"`
},
) (api.Page[InvestigationSummaryJSON], error) {
	assignee, badAssignee := userOrMe(c, "assignee_id", in.AssigneeID)
	owner, badOwner := userOrMe(c, "owner_id", in.OwnerID)
	if err := cmp.Or(badAssignee, badOwner); err != nil {
		return api.Page[InvestigationSummaryJSON]{}, err
	}
	page, err := w.Queries.Investigations(c, c.By, queries.InvestigationFilter{
		Status: in.Status, Text: in.Text, AssigneeID: assignee, OwnerID: owner, Severity: in.Severity, Tag: in.Tag,
		Resolution: in.Resolution, Visibility: in.Visibility, DueBefore: in.DueBefore,
	}, in.Query())
	return api.PageOf(in.Paging, page, investigationSummaryOf), err
}

func userOrMe(c *api.Call, field, text string) (string, error) {
	if text == "" {
		return "", nil
	}
	if strings.EqualFold(strings.TrimSpace(text), "me") {
		return c.By.ID, nil
	}
	id, err := input.UUID(field, text)
	if err != nil {
		return "", fault.Invalid("%s must be a user's id, or me", field)
	}
	return id, nil
}

// CaseFieldsJSON is exported because the OpenAPI generator skips an embedded type that is not.
type CaseFieldsJSON struct {
	AssigneeID clearable `json:"assignee_id,omitempty" doc:"A user's id, or null for none. The assignee counts as a member."`
	Severity   clearable `json:"severity,omitempty" doc:"informational, low, medium, high or critical, or null for none."`
	DueAt      clearable `json:"due_at,omitempty" doc:"A time, or null for none."`
	Resolution clearable `json:"resolution,omitempty" doc:"true_positive, false_positive, benign or inconclusive, or null for none."`
	Tags       *[]string `json:"tags,omitempty" doc:"The list replaces the present one."`
	Visibility *string   `json:"visibility,omitempty" enum:"members,team" byHandler:"enum" doc:"With team, everyone in the tenant may read it."`
}

func (f CaseFieldsJSON) edit() investigation.Edit {
	return investigation.Edit{
		AssigneeID: f.AssigneeID.text, Severity: f.Severity.text, DueAt: f.DueAt.text, Resolution: f.Resolution.text,
		Tags: f.Tags, Visibility: f.Visibility,
	}
}

type newInvestigationJSON struct {
	Title       string `json:"title" maxLength:"500" byHandler:"maxLength"`
	Description string `json:"description,omitempty" maxLength:"100000" byHandler:"maxLength"`
	CaseFieldsJSON
}

// createInvestigation answers from the fold: were the read models behind, a 503 would have the client open a second one.
func (w *Workbench) createInvestigation(c *api.Call, in struct{ Body newInvestigationJSON }) (investigationJSON, error) {
	i, err := w.Investigations.CreateWith(c, c.By, in.Body.Title, in.Body.Description, in.Body.edit())
	if err != nil {
		return investigationJSON{}, err
	}
	c.Writer.Header().Set("Location", c.Request.URL.JoinPath(i.ID).Path)
	return w.sendInvestigation(c, queries.Investigation{InvestigationSummary: queries.InvestigationSummary{
		ID: i.ID, Tenant: i.Tenant, Title: i.Title, Description: i.Description, Status: i.Status,
		OwnerID: i.OwnerID, Revision: i.Revision, CreatedAt: i.CreatedAt, UpdatedAt: i.UpdatedAt,
		AssigneeID: i.AssigneeID, Severity: i.Severity, DueAt: dueOf(i.DueAt), Tags: i.Tags,
		Resolution: i.Resolution, Visibility: i.Visibility,
	}}, notesShown{}), nil
}

type notesShown struct {
	Notes *int `query:"notes" minimum:"0" doc:"Holds only so many of the newest notes. Without it, all."`
}

func (w *Workbench) readInvestigation(c *api.Call, in struct {
	investigationPath
	notesShown
},
) (investigationJSON, error) {
	i, err := w.Queries.InvestigationWithNotes(c, c.By, in.ID, in.Notes)
	if err != nil {
		return investigationJSON{}, err
	}
	return w.sendInvestigation(c, i, in.notesShown), nil
}

type investigationEditJSON struct {
	Title       *string   `json:"title,omitempty" maxLength:"500" byHandler:"maxLength"`
	Description *string   `json:"description,omitempty" maxLength:"100000" byHandler:"maxLength"`
	Status      *string   `json:"status,omitempty" enum:"open,in_progress,review,closed" byHandler:"enum"`
	Members     *[]string `json:"members,omitempty" doc:"User ids. The list replaces the present one."`
	CampaignIDs *[]string `json:"campaign_ids,omitempty" doc:"The list replaces the present one."`
	OwnerID     *string   `json:"owner_id,omitempty" doc:"A user's id. The owner until now keeps only the rights that others have."`
	CaseFieldsJSON
}

func (w *Workbench) updateInvestigation(c *api.Call, in struct {
	investigationWrite
	notesShown
	Body investigationEditJSON
},
) (investigationJSON, error) {
	edit := in.Body.edit()
	edit.Title, edit.Description, edit.Status = in.Body.Title, in.Body.Description, in.Body.Status
	edit.Members, edit.CampaignIDs, edit.OwnerID = in.Body.Members, in.Body.CampaignIDs, in.Body.OwnerID
	if err := w.Investigations.Update(c, c.By, in.target(), edit); err != nil {
		return investigationJSON{}, err
	}
	i, err := w.Queries.UpdatedInvestigation(c, c.By.Tenant, in.ID, in.Notes)
	if err != nil {
		return investigationJSON{}, err
	}
	return w.sendInvestigation(c, i, in.notesShown), nil
}

func (w *Workbench) deleteInvestigation(c *api.Call, in investigationWrite) (api.None, error) {
	return api.None{}, w.Investigations.Delete(c, c.By, in.target())
}
