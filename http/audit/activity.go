package audit

import (
	"net/http"
	"time"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/queries"
)

func (au *Audit) mountActivity(a *api.API) {
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: "/admin/audit", Need: auth.AuditRead,
		Tag: "Audit", Summary: "List what people and keys did, newest first",
	}, au.listActivity)
}

type activityJSON struct {
	ID         string    `json:"id" format:"uuid" doc:"The event's, as is sequence."`
	Sequence   int64     `json:"sequence"`
	Timestamp  time.Time `json:"timestamp"`
	Action     string    `json:"action" example:"investigation.created"`
	ActorKind  string    `json:"actor_kind" enum:"user,key,system"`
	UserID     *string   `json:"user_id" doc:"The user's or the key's. Null when nobody was admitted, as is username."`
	Username   *string   `json:"username"`
	TenantID   string    `json:"tenant_id"`
	TargetType *string   `json:"target_type"`
	TargetID   *string   `json:"target_id"`
	TargetName *string   `json:"target_name" doc:"Its latest name or title, also once it is deleted."`
	Detail     string    `json:"detail" doc:"What changed, if the action does not say it all." example:"role: admin → viewer"`
	TenantName string    `json:"tenant_name"`
}

func activityOf(a queries.Activity) activityJSON {
	item := activityJSON{
		ID: a.ID, Sequence: a.Sequence, Timestamp: a.Time.UTC(), Action: a.Action, ActorKind: a.ActorKind, TenantID: a.Tenant,
		TargetName: a.TargetName, Detail: a.Detail, TenantName: a.TenantName,
	}
	if a.ActorKind != auth.KindSystem {
		item.UserID, item.Username = &a.ActorID, &a.ActorName
	}
	if a.TargetID != "" {
		item.TargetType, item.TargetID = &a.TargetType, &a.TargetID
	}
	return item
}

func (au *Audit) listActivity(c *api.Call, in struct {
	api.Paging
	Action string     `query:"action" doc:"As in an item: auth.login."`
	UserID string     `query:"user_id" doc:"The id of the user or the key that acted."`
	After  *time.Time `query:"after" doc:"Inclusive."`
	Before *time.Time `query:"before" doc:"Inclusive. A date alone takes in that whole day."`
},
) (api.Page[activityJSON], error) {
	only := queries.ActivityFilter{Action: in.Action, ActorID: in.UserID, After: in.After, Before: upperBound(c, "before", in.Before)}
	page, err := au.Queries.Activity(c, c.By, only, in.Query())
	return api.PageOf(in.Paging, page, activityOf), err
}
