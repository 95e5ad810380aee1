package queries

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/custody/custody/internal/access/auth"
)

// TimelineItem is one thing that someone did in an investigation, or all that an ingest or a job put into it.
type TimelineItem struct {
	// Sequence and Time are those of the first of the Count events that it stands for.
	Sequence                      int64
	Time                          time.Time
	Count                         int64
	Action                        string
	ActorKind, ActorID, ActorName string
	TargetType, TargetID          string
	// Label is the present name of the workspace object that it concerns, if one does.
	Label, Detail string
}

// Timeline lists what happened in an investigation, newest first.
func (q *Queries) Timeline(ctx context.Context, by auth.Principal, id string, p Paging) (Page[TimelineItem], error) {
	const columns = `sequence, time, count, action, actor_kind, actor_id, actor_name, target_type, target_id,
		coalesce((SELECT label FROM arrival WHERE sequence = (SELECT version FROM object WHERE key = t.object)), ''), detail`
	var f filter
	f.and("investigation = ?", id)
	return read(ctx, q, by.Tenant, func(v view) (Page[TimelineItem], error) {
		if err := v.mayRead(ctx, by, id); err != nil {
			return Page[TimelineItem]{}, err
		}
		return list[TimelineItem](ctx, v, columns, "timeline t", f, "sequence DESC", p)
	})
}

// Summary says in a line what happened.
func (t TimelineItem) Summary() string {
	if t.Detail == "" {
		return t.headline()
	}
	return t.headline() + ": " + t.Detail
}

func (t TimelineItem) headline() string {
	object := cmp.Or(t.Label, t.TargetID)
	objects := fmt.Sprintf("%d objects", t.Count)
	if t.Count == 1 {
		objects = "1 object"
	}
	switch t.Action {
	case "investigation.created":
		return "Opened the investigation"
	case "investigation.updated":
		return "Changed the investigation"
	case "investigation.seeded":
		return "Gave the seeds to build from"
	case "hypothesis.added":
		return "Added a hypothesis"
	case "hypothesis.updated":
		return "Changed a hypothesis"
	case "task.added":
		return "Added a task"
	case "task.updated":
		return "Changed a task"
	case "note.added":
		return "Took a note"
	case "evidence.filed":
		return "Filed " + object
	case "evidence.relinked":
		return "Relinked " + object
	case "evidence.unfiled":
		return "Unfiled " + object
	case "ingest.filed":
		return "An ingest filed " + objects
	case "ingest.refused":
		return "An ingest was refused"
	case "retraction.made":
		return "Retracted evidence (" + objects + ")"
	case "retraction.undone":
		return "Undid the retraction of evidence (" + objects + ")"
	case "correlation.linked":
		return "Correlation linked " + objects
	case "graph.expand_requested":
		return "Asked to expand " + object
	case "graph.materialize_requested":
		return "Asked to write the graph into the workspace"
	case "gaps.requested":
		return "Asked what the evidence lacks"
	case "report.requested":
		return "Asked for a report"
	}
	// Types are named noun.verb, which reads well enough: "Report published".
	words := strings.NewReplacer(".", " ", "_", " ").Replace(t.Action)
	if t.Count > 1 {
		words += fmt.Sprintf(", %d times", t.Count)
	}
	return strings.ToUpper(words[:1]) + words[1:]
}
