package queries

import (
	"context"
	"time"

	"github.com/custody/custody/internal/access/auth"
)

// Task is an item of an investigation's checklist.
type Task struct {
	ID, InvestigationID, Title string
	// AssigneeID is empty while there is none.
	AssigneeID string
	DueAt      *time.Time
	Done       bool
	CreatedAt  time.Time
	// Revision is the investigation's when the task last changed.
	Revision int64
}

// taskColumns select a [Task] from the alias t.
const taskColumns = `t.id, t.investigation, t.title, coalesce(t.assignee::text, ''), t.due_at, t.done, t.created_at, t.revision`

// Tasks lists an investigation's, oldest first.
func (q *Queries) Tasks(ctx context.Context, by auth.Principal, id string, p Paging) (Page[Task], error) {
	var f filter
	f.and("t.investigation = ?", id)
	return read(ctx, q, by.Tenant, func(v view) (Page[Task], error) {
		if err := v.mayRead(ctx, by, id); err != nil {
			return Page[Task]{}, err
		}
		return list[Task](ctx, v, taskColumns, "task t", f, "t.sequence", p)
	})
}
