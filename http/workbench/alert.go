package workbench

import (
	"context"
	"iter"
	"net/http"

	"github.com/custody/custody/commands/alert"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/etag"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/queries"
)

// Alerts holds what the routes of the alert queue call.
type Alerts struct {
	Queries *queries.Queries
	Triage  *alert.Triage
}

// Mount adds the routes. Whoever may open an investigation may work on alerts.
func (s *Alerts) Mount(a *api.API) {
	route := func(method, path, summary string) api.Route {
		need := auth.InvestigationCreate
		if method == http.MethodGet {
			need = api.AnyUser
		}
		return api.Route{Method: method, Path: "/alerts" + path, Need: need, Tag: "Alerts", Summary: summary}
	}
	api.Handle(a, route(http.MethodGet, "", "List the alerts"), s.list)
	api.Handle(a, route(http.MethodGet, "/{id}", "Read an alert, with what analysts did to it"), s.read)
	api.Handle(a, route(http.MethodPatch, "/{id}", "Acknowledge, assign, annotate, close or reopen an alert"), s.update)
	api.Handle(a, route(http.MethodPatch, "", "Change up to 200 alerts: all of them or none"), s.updateMany)
	api.Handle(a, route(http.MethodPost, "/{id}/investigate", "File an alert's evidence into an investigation"), s.investigate)
	stream := route(http.MethodGet, "/stream", "Hear of each alert that opens or changes")
	stream.Produces, stream.Unhurried = []string{"text/event-stream"}, true
	api.Handle(a, stream, s.stream)
}

type alertPath struct {
	ID string `path:"id" format:"uuid"`
}

func (s *Alerts) list(c *api.Call, in struct {
	api.Paging
	Status     string `query:"status" enum:"new,acknowledged,closed,open" doc:"open is new or acknowledged"`
	Kind       string `query:"kind" enum:"indicator,rule,sample,overflow"`
	Severity   string `query:"severity" enum:"informational,low,medium,high,critical"`
	AssigneeID string `query:"assignee_id" format:"uuid"`
	RuleID     string `query:"rule_id" format:"uuid"`
	BatchID    string `query:"batch_id" format:"uuid" doc:"A batch of logs that opened the alert or added to it"`
	Value      string `query:"value" doc:"The indicator's, in any spelling"`
	ObjectID   string `query:"object_id" doc:"An indicator of the alert's value, or what one indicates, such as an actor"`
},
) (api.Page[RaisedAlertJSON], error) {
	page, err := s.Queries.Alerts(c, c.By.Tenant, queries.AlertFilter{
		Status: in.Status, Kind: in.Kind, Severity: in.Severity, AssigneeID: in.AssigneeID,
		RuleID: in.RuleID, BatchID: in.BatchID, Value: in.Value, ObjectID: in.ObjectID,
	}, in.Query())
	return api.PageOf(in.Paging, page, alertOf), err
}

func (s *Alerts) read(c *api.Call, in alertPath) (alertDetailsJSON, error) {
	found, details, err := s.Queries.Alert(c, c.By.Tenant, in.ID)
	c.SetETag(etag.Of(found.Revision))
	return alertDetailsOf(found, details), err
}

// AlertEditJSON is exported because the OpenAPI generator skips an embedded type that is not.
type AlertEditJSON struct {
	Status     *string   `json:"status,omitempty" doc:"new, acknowledged or closed"`
	Resolution *string   `json:"resolution,omitempty" doc:"true_positive, false_positive or benign. Closing needs one."`
	AssigneeID clearable `json:"assignee_id,omitempty" doc:"A user's id, or null for none."`
	Note       string    `json:"note,omitempty" maxLength:"1000" byHandler:"maxLength" doc:"Is added to the alert's history."`
	Allow      bool      `json:"allow,omitempty" doc:"Also put the value on the allowlist, which needs intel.manage."`
}

func (e AlertEditJSON) edit() alert.Edit {
	return alert.Edit{Status: e.Status, Resolution: e.Resolution, AssigneeID: e.AssigneeID.text, Note: e.Note, Allow: e.Allow}
}

func (s *Alerts) update(c *api.Call, in struct {
	alertPath
	api.Precondition
	Body AlertEditJSON
},
) (alertDetailsJSON, error) {
	if _, err := s.Triage.Update(c, c.By, []string{in.ID}, in.Body.edit()); err != nil {
		return alertDetailsJSON{}, err
	}
	return s.read(c, in.alertPath)
}

type alertsEditJSON struct {
	IDs []string `json:"ids" maxItems:"200" byHandler:"maxItems"`
	AlertEditJSON
}

func (s *Alerts) updateMany(c *api.Call, in struct{ Body alertsEditJSON }) (out itemsJSON[RaisedAlertJSON], _ error) {
	ids, err := s.Triage.Update(c, c.By, in.Body.IDs, in.Body.edit())
	if err != nil {
		return out, err
	}
	alerts, err := s.Queries.AlertsByID(c, c.By.Tenant, ids)
	out.Items = api.Map(alerts, alertOf)
	return out, err
}

type investigatingJSON struct {
	InvestigationID string `json:"investigation_id,omitempty" doc:"Without one, a new investigation is opened."`
}

type investigatedJSON struct {
	InvestigationID string `json:"investigation_id" format:"uuid"`
}

func (s *Alerts) investigate(c *api.Call, in struct {
	alertPath
	Body investigatingJSON
},
) (out investigatedJSON, err error) {
	into := in.Body.InvestigationID
	if into != "" {
		if into, err = input.UUID("investigation_id", into); err != nil {
			return out, err
		}
	}
	into, ingestID, err := s.Triage.Investigate(c, c.By, in.ID, into)
	if err != nil || ingestID == "" {
		return investigatedJSON{into}, err
	}
	completed, err := s.Queries.AwaitIngest(c, c.By.Tenant, ingestID)
	if err == nil && !completed {
		err = fault.Conflict("the ingest %s, which files the alert's records, failed or was cancelled", ingestID)
	}
	return investigatedJSON{into}, err
}

func (s *Alerts) stream(c *api.Call, in resumption) (api.Written, error) {
	return streamFrom(c, s.Queries, in, alertMessages, func(ctx context.Context, after, present int64) iter.Seq[[]queries.AlertChange] {
		return s.Queries.FollowAlerts(ctx, c.By.Tenant, after, present, c.Readmit)
	})
}

// alertMessages gives an event's sequence only to the last of its messages, so that resuming among them loses none.
func alertMessages(changes []queries.AlertChange) []api.Message {
	messages := make([]api.Message, len(changes))
	for i, change := range changes {
		messages[i] = api.Message{ID: change.Sequence, Payload: alertChangeJSON{alertOf(change.Alert), change.Change}}
		if i+1 < len(changes) && changes[i+1].Sequence == change.Sequence {
			messages[i].ID--
		}
	}
	return messages
}
