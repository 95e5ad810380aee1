package engagement

import (
	"context"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
)

// maxVisits bounds what strangers, who need no credential for a drill, can add to the log.
const maxVisits = 10_000

// Visit reports whether a drill is open, and if so counts a visit, unless the visitor only asked for headers.
func (c *Commands) Visit(ctx context.Context, drillID string, counted bool) (open bool, err error) {
	s, err := c.Load(ctx)
	drill := s.drills[drillID]
	open = commands.Now().Before(drill.ClosesAt)
	if err != nil || !open || !counted {
		return open, err
	}
	for _, err := range c.store.Log.Read(ctx, events.DrillStream(drillID), maxVisits-1, 1) {
		return true, commands.Explain(err) // an event at that revision means that the count is full
	}
	visit := events.DrillVisited{DrillID: drillID, RunID: drill.RunID, JobID: commands.DerivedID(drillID, "filing")}
	_, err = c.store.Append(ctx, auth.System(auth.DefaultTenant), events.DrillStream(drillID), eventlog.AnyRevision, visit)
	return true, err
}
