package ingest

import (
	"context"
	"maps"
	"slices"

	"github.com/custody/custody/events"
)

// Withdrawals returns what follows a request's last decision. Each fits one append, and their order never changes.
func (c *Commands) Withdrawals(ctx context.Context, request events.IngestRequested) (all []events.IngestWithdrawn, err error) {
	plan, err := c.plan(ctx, request)
	for _, part := range slices.Sorted(maps.Keys(plan.Withdraw)) {
		for ids := plan.Withdraw[part]; len(ids) > 0; {
			var n, size int
			for ; n < min(len(ids), chunkDecisions) && size < chunkBytes; n++ {
				size += escaped * len(ids[n])
			}
			all = append(all, events.IngestWithdrawn{IngestID: request.IngestID, Part: part, ObjectIDs: ids[:n]})
			ids = ids[n:]
		}
	}
	return all, err
}
