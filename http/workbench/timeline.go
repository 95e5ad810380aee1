package workbench

import (
	"net/http"
	"time"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/queries"
)

func (n *Notebook) mountTimeline(a *api.API) {
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: "/analysis/investigations/{id}/timeline", Need: auth.InvestigationReadOwn,
		Tag: "Investigations", Summary: "List who did what, and what arrived when",
	}, n.listTimeline)
}

type timelineItemJSON struct {
	Sequence   int64      `json:"sequence" doc:"Of the first event that the item stands for, as is timestamp."`
	Timestamp  time.Time  `json:"timestamp"`
	Action     string     `json:"action" example:"note.added"`
	Actor      auth.Actor `json:"actor"`
	Summary    string     `json:"summary"`
	Count      int64      `json:"count" doc:"How many objects an ingest filed or a job linked; otherwise 1."`
	TargetType string     `json:"target_type"`
	TargetID   string     `json:"target_id"`
}

func timelineItemOf(t queries.TimelineItem) timelineItemJSON {
	return timelineItemJSON{
		Sequence: t.Sequence, Timestamp: t.Time.UTC(), Action: t.Action, Summary: t.Summary(), Count: t.Count,
		Actor: auth.Actor{Kind: t.ActorKind, ID: t.ActorID, Name: t.ActorName}, TargetType: t.TargetType, TargetID: t.TargetID,
	}
}

func (n *Notebook) listTimeline(c *api.Call, in struct {
	investigationPath
	api.Paging
},
) (api.Page[timelineItemJSON], error) {
	page, err := n.Queries.Timeline(c, c.By, in.ID, in.Query())
	return api.PageOf(in.Paging, page, timelineItemOf), err
}
