package workbench

import (
	"context"
	"iter"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/queries"
)

// resumption says where a stream that follows the log is to start.
type resumption struct {
	After int64 `header:"Last-Event-ID" default:"-1" minimum:"-1" doc:"The id of the last message received. Without it, the stream starts at the present"`
}

// streamFrom sends the messages of each batch that follow yields.
func streamFrom[T any](
	c *api.Call, q *queries.Queries, from resumption,
	messages func([]T) []api.Message, follow func(ctx context.Context, after, present int64) iter.Seq[[]T],
) (api.Written, error) {
	// This comes before the answer's headers, so a client that has them misses nothing later.
	present, err := q.Present(c, c.By)
	if err != nil {
		return api.Written{}, err
	}
	after := from.After
	if after < 0 || after > present {
		after = present
	}
	return api.StreamBatches(c, func(ctx context.Context) iter.Seq[[]api.Message] {
		return func(yield func([]api.Message) bool) {
			// With this id, a browser that loses the connection before any message still resumes.
			if !yield([]api.Message{{ID: after}}) {
				return
			}
			for batch := range follow(ctx, after, present) {
				if !yield(messages(batch)) {
					return
				}
			}
		}
	})
}
