package workbench

import (
	"context"
	"iter"
	"net/http"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/queries"
)

func (w *Workbench) mountChanges(a *api.API) {
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: "/changes/stream", Need: api.AnyUser, Produces: []string{"text/event-stream"}, Unhurried: true,
		Tag: "Overview", Summary: "Hear of each change to something that you may read",
	}, w.streamChanges)
}

type changeJSON struct {
	Kind     string `json:"kind"`
	ID       string `json:"id"`
	Sequence int64  `json:"sequence"`
}

func (w *Workbench) streamChanges(c *api.Call, in resumption) (api.Written, error) {
	messages := func(changes []queries.Change) []api.Message { return api.Map(changes, messageOf) }
	return streamFrom(c, w.Queries, in, messages, func(ctx context.Context, after, present int64) iter.Seq[[]queries.Change] {
		return w.Queries.FollowChanges(ctx, after, present, c.Readmit)
	})
}

func messageOf(change queries.Change) api.Message {
	return api.Message{ID: change.Sequence, Payload: changeJSON(change)}
}
