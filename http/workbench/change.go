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

func (w *Workbench) streamChanges(c *api.Call, in struct {
	After int64 `header:"Last-Event-ID" default:"-1" minimum:"-1" doc:"The id of the last message received. Without it, the stream starts at the present"`
},
) (api.Written, error) {
	// This comes before the answer's headers, so a client that has them misses no later change.
	present, err := w.Queries.Present(c, c.By)
	if err != nil {
		return api.Written{}, err
	}
	after := in.After
	if after < 0 || after > present {
		after = present
	}
	return api.StreamBatches(c, func(ctx context.Context) iter.Seq[[]api.Message] {
		return func(yield func([]api.Message) bool) {
			// With this id, a browser that loses the connection before any change still resumes.
			if !yield([]api.Message{{ID: after}}) {
				return
			}
			for changes := range w.Queries.FollowChanges(ctx, after, present, c.Readmit) {
				if !yield(api.Map(changes, messageOf)) {
					return
				}
			}
		}
	})
}

func messageOf(change queries.Change) api.Message {
	return api.Message{ID: change.Sequence, Payload: changeJSON(change)}
}
