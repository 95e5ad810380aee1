package work

import (
	"context"

	"github.com/custody/custody/commands/graph"
	"github.com/custody/custody/commands/ingest"
	"github.com/custody/custody/commands/internal/runner"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/casework/correlate"
	"github.com/custody/custody/internal/platform/fault"
)

// Sketcher reads what exists only in a graph, and waits for the ingest that writes it.
type Sketcher interface {
	Sketch(ctx context.Context, tenant, investigationID string) (correlate.Sketch, error)
	AwaitIngest(ctx context.Context, tenant, ingestID string) (completed bool, err error)
}

// materializeResume is the ingest that an attempt has asked for, which the next one only waits for.
type materializeResume struct {
	IngestID string `json:"ingest_id"`
	Objects  int    `json:"objects"`
}

type materialized struct {
	Written    int     `json:"objects_written"`
	GroupingID *string `json:"grouping_id"`
}

// Materialize writes a graph's seeds and correlation edges to the workspace, through an ordinary ingest.
func Materialize(sketches Sketcher, ingests *ingest.Commands) Kind {
	return runner.NewKind(events.KindMaterialize, func(
		ctx context.Context, j *Job, request events.MaterializeRequested,
	) (Done, error) {
		id, tenant := request.InvestigationID, j.Request.Tenant
		var writing materializeResume
		if err := j.Resumed(&writing); err != nil {
			return Done{}, err
		}
		grouping := new(correlate.GroupingID(id))
		if writing.IngestID == "" {
			sketch, err := sketches.Sketch(ctx, tenant, id)
			if err != nil {
				return Done{}, err
			}
			objects := graph.Unwritten(id, sketch, j.Request.Time)
			if len(objects) == 0 {
				if !sketch.Grouped {
					grouping = nil
				}
				return Done{Result: materialized{GroupingID: grouping}}, nil
			}
			request, err := ingests.Own(ctx, j.ID, auth.Platform, objects)
			if err != nil {
				return Done{}, err
			}
			request.InvestigationID, writing.IngestID, writing.Objects = id, request.IngestID, len(objects)
			if err := j.Step(ctx, Step{Progress: 0.5, Message: "writing to the workspace", Output: []events.Event{request}, Resume: writing}); err != nil {
				return Done{}, err
			}
		}
		completed, err := sketches.AwaitIngest(ctx, tenant, writing.IngestID)
		if err == nil && !completed {
			err = fault.Conflict("ingest %s, which writes the graph, failed or was cancelled", writing.IngestID)
		}
		return Done{Result: materialized{Written: writing.Objects, GroupingID: grouping}}, err
	})
}
