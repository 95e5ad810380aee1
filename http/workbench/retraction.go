package workbench

import (
	"net/http"
	"time"

	"github.com/custody/custody/commands/retraction"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/queries"
)

// Retractions holds what the routes of retractions call.
type Retractions struct {
	Queries  *queries.Queries
	Commands *retraction.Commands
}

// Mount adds the routes. The two that write answer once every object has followed, so that the next read shows it.
func (r *Retractions) Mount(a *api.API) {
	route := func(method, path string, status int, summary string) api.Route {
		route := api.Route{Method: method, Path: "/retractions" + path, Status: status, Need: api.AnyUser, Tag: "Retractions", Summary: summary}
		if method != http.MethodGet {
			route.Need, route.Unhurried = auth.IntelManage, true
		}
		return route
	}
	api.Handle(a, route(http.MethodPost, "", http.StatusCreated, "Retract a source or an ingest, or preview what that would change"), r.retract)
	api.Handle(a, route(http.MethodGet, "", http.StatusOK, "List the retractions that stand, or those that are undone"), r.list)
	api.Handle(a, route(http.MethodGet, "/{id}", http.StatusOK, "Read a retraction, with the work that relies on what it took back"), r.read)
	api.Handle(a, route(http.MethodDelete, "/{id}", http.StatusNoContent, "Undo a retraction"), r.undo)
}

type retractionPath struct {
	ID string `path:"id" format:"uuid"`
}

// RetractionSummaryJSON is exported because the OpenAPI generator skips an embedded type that is not.
type RetractionSummaryJSON struct {
	ID               *string     `json:"id" format:"uuid" doc:"Null in a preview."`
	Status           string      `json:"status" enum:"preview,applying,applied,undoing,undone,failed"`
	Progress         float64     `json:"progress" minimum:"0" maximum:"1"`
	Error            *string     `json:"error"`
	SourceID         *string     `json:"source_id" format:"uuid"`
	IngestID         *string     `json:"ingest_id" format:"uuid"`
	SourceName       *string     `json:"source_name" doc:"Of the source, or of the ingest's. Null in a preview."`
	Reason           string      `json:"reason"`
	Objects          int         `json:"objects" doc:"The objects that its ingests brought. The five counts are as of when it was made."`
	ObjectsRetracted int         `json:"objects_retracted" doc:"Those of them that nothing else brought."`
	ObjectsReverted  int         `json:"objects_reverted" doc:"Those of them that fall back to another version."`
	ValuesLost       int         `json:"values_lost" doc:"The values that stop being live."`
	ValuesRegained   int         `json:"values_regained" doc:"The values that become live, since its ingests had withdrawn, revoked or replaced them."`
	CreatedAt        *time.Time  `json:"created_at"`
	CreatedBy        *auth.Actor `json:"created_by"`
	UndoneAt         *time.Time  `json:"undone_at"`
	UndoneBy         *auth.Actor `json:"undone_by"`
}

func retractionSummaryOf(r queries.Retraction) RetractionSummaryJSON {
	summary := RetractionSummaryJSON{
		Status: r.Status, Progress: r.Progress, Error: r.Error,
		SourceID: r.SourceID, IngestID: r.IngestID, SourceName: r.SourceName, Reason: r.Reason,
		Objects: r.Objects, ObjectsRetracted: r.ObjectsRetracted, ObjectsReverted: r.ObjectsReverted,
		ValuesLost: r.ValuesLost, ValuesRegained: r.ValuesRegained, UndoneAt: inUTC(r.UndoneAt), UndoneBy: r.UndoneBy,
	}
	if r.ID != "" {
		summary.ID, summary.CreatedAt, summary.CreatedBy = &r.ID, new(r.CreatedAt.UTC()), &r.CreatedBy
	}
	return summary
}

type retractionJSON struct {
	RetractionSummaryJSON
	Investigations []relyingJSON      `json:"investigations"`
	Hypotheses     []relyingJSON      `json:"hypotheses"`
	Reports        []relyingJSON      `json:"reports"`
	Alerts         []relyingAlertJSON `json:"alerts" doc:"Those whose value only it indicates, or that were seen in it."`
	Lost           []string           `json:"lost,omitzero" required:"false" doc:"In a preview: the first 20 of values_lost."`
	Regained       []string           `json:"regained,omitzero" required:"false" doc:"In a preview: the first 20 of values_regained."`
}

type relyingJSON struct {
	ID              string `json:"id" format:"uuid"`
	InvestigationID string `json:"investigation_id" format:"uuid"`
	Title           string `json:"title"`
	Status          string `json:"status"`
	Objects         int    `json:"objects" doc:"How many of the objects that it files, cites or holds are retracted or fall back."`
}

type relyingAlertJSON struct {
	ID     string `json:"id" format:"uuid"`
	Title  string `json:"title"`
	Status string `json:"status"`
}

func retractionOf(r queries.Retraction, relied queries.Reliance) retractionJSON {
	relying := func(r queries.Relying) relyingJSON { return relyingJSON(r) }
	return retractionJSON{
		RetractionSummaryJSON: retractionSummaryOf(r), Investigations: api.Map(relied.Investigations, relying),
		Hypotheses: api.Map(relied.Hypotheses, relying), Reports: api.Map(relied.Reports, relying),
		Alerts: api.Map(relied.Alerts, func(a queries.RelyingAlert) relyingAlertJSON { return relyingAlertJSON(a) }),
	}
}

type retractingJSON struct {
	SourceID string `json:"source_id,omitempty" doc:"Give this or ingest_id."`
	IngestID string `json:"ingest_id,omitempty"`
	Reason   string `json:"reason,omitempty" doc:"Needed, but for a preview." maxLength:"2000" byHandler:"maxLength"`
	Preview  bool   `json:"preview,omitempty" doc:"Answer 200 with what would change, and change nothing."`
}

func (r *Retractions) retract(c *api.Call, in struct {
	Preview bool `query:"preview" doc:"As in the body."`
	Body    retractingJSON
},
) (none retractionJSON, err error) {
	asked := in.Body
	switch {
	case (asked.SourceID == "") == (asked.IngestID == ""):
		err = fault.Invalid("give either source_id or ingest_id")
	case asked.SourceID != "":
		asked.SourceID, err = input.UUID("source_id", asked.SourceID)
	default:
		asked.IngestID, err = input.UUID("ingest_id", asked.IngestID)
	}
	if err != nil {
		return none, err
	}
	if in.Preview || asked.Preview {
		return r.preview(c, asked)
	}
	id, err := r.Commands.Make(c, c.By, asked.SourceID, asked.IngestID, asked.Reason)
	if err != nil {
		return none, err
	}
	if err := r.await(c, id); err != nil {
		return none, err
	}
	return r.read(c, retractionPath{id})
}

func (r *Retractions) preview(c *api.Call, asked retractingJSON) (retractionJSON, error) {
	preview, relied, err := r.Queries.PreviewRetraction(c, c.By, asked.SourceID, asked.IngestID)
	out := retractionOf(queries.Retraction{
		Status: "preview", SourceID: api.OrNull(asked.SourceID), IngestID: api.OrNull(asked.IngestID),
		Reason: asked.Reason, RetractionImpact: preview.RetractionImpact,
	}, relied)
	out.Lost, out.Regained, c.Status = preview.Lost, preview.Regained, http.StatusOK
	return out, err
}

func (r *Retractions) await(c *api.Call, id string) error {
	wait, cancel := c.UntilDraining()
	defer cancel()
	ended, err := r.Queries.AwaitRetraction(wait, c.By.Tenant, id)
	switch {
	case err != nil:
		return fault.Unavailable(err,
			"the request is recorded and will be carried out, but cannot be awaited now (%s): read /api/retractions/%s", c.WhyNotAwaited(err), id)
	case ended.Error != nil:
		return fault.Unavailable(nil, "the job of retraction %s failed, so send the request again: %s", id, *ended.Error)
	}
	return nil
}

func (r *Retractions) list(c *api.Call, in struct {
	api.Paging
	Undone bool `query:"undone" doc:"List those that are undone instead."`
},
) (api.Page[RetractionSummaryJSON], error) {
	page, err := r.Queries.Retractions(c, c.By.Tenant, in.Undone, in.Query())
	return api.PageOf(in.Paging, page, retractionSummaryOf), err
}

func (r *Retractions) read(c *api.Call, in retractionPath) (retractionJSON, error) {
	found, relied, err := r.Queries.Retraction(c, c.By, in.ID)
	return retractionOf(found, relied), err
}

func (r *Retractions) undo(c *api.Call, in retractionPath) (api.None, error) {
	if err := r.Commands.Undo(c, c.By, in.ID); err != nil {
		return api.None{}, err
	}
	return api.None{}, r.await(c, in.ID)
}
