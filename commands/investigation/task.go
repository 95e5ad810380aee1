package investigation

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// Task is an item of an investigation's checklist. To be its assignee gives no right.
type Task struct {
	ID, InvestigationID, Title string
	// These are empty while there is none. DueAt is in RFC 3339.
	AssigneeID, DueAt string
	Done              bool
	CreatedAt         time.Time
	// Revision is the investigation's when the task last changed.
	Revision int64
}

func newTask(d events.TaskAdded, e events.Recorded) Task {
	return Task{
		ID: d.TaskID, InvestigationID: d.InvestigationID, Title: d.Title, AssigneeID: d.AssigneeID, DueAt: d.DueAt,
		CreatedAt: e.Time, Revision: e.Revision,
	}
}

func (i Investigation) tasksAfter(d events.TaskUpdated, revision int64) []Task {
	tasks := slices.Clone(i.tasks)
	for n := range tasks {
		if t := &tasks[n]; t.ID == d.TaskID {
			t.Title, t.Revision = d.Title, revision
			replace(&t.AssigneeID, d.AssigneeID)
			replace(&t.DueAt, d.DueAt)
			replace(&t.Done, d.Done)
		}
	}
	return tasks
}

func (i Investigation) task(id string) (Task, bool) {
	n := slices.IndexFunc(i.tasks, func(t Task) bool { return t.ID == id })
	if n < 0 {
		return Task{}, false
	}
	return i.tasks[n], true
}

// TaskEdit holds the fields to set. A nil one stays as it is, and an empty text clears the assignee or the due time.
type TaskEdit struct {
	Title, AssigneeID, DueAt *string
	Done                     *bool
}

// AddTask puts an open task on the checklist.
func (n *Notebook) AddTask(ctx context.Context, by auth.Principal, target Target, edit TaskEdit) (Task, error) {
	return n.writeTask(ctx, by, target, commands.NewID(ctx), edit, Investigation.addTask)
}

// UpdateTask sets some of a task's fields.
func (n *Notebook) UpdateTask(ctx context.Context, by auth.Principal, target Target, id string, edit TaskEdit) (Task, error) {
	target.part = id
	return n.writeTask(ctx, by, target, id, edit, Investigation.updateTask)
}

func (n *Notebook) writeTask(ctx context.Context, by auth.Principal, target Target, id string, edit TaskEdit,
	decide func(Investigation, auth.Principal, string, TaskEdit, []string) ([]events.Event, error),
) (Task, error) {
	users, err := n.investigations.usersAmong(ctx, by.Tenant, nonEmpty(edit.AssigneeID))
	if err != nil {
		return Task{}, err
	}
	after, err := n.investigations.decide(
		ctx, by, target, func(i Investigation) ([]events.Event, error) { return decide(i, by, id, edit, users) },
	)
	task, _ := after.task(id)
	return task, err
}

func (i Investigation) addTask(by auth.Principal, id string, edit TaskEdit, users []string) ([]events.Event, error) {
	if err := i.MayUpdate(by); err != nil {
		return nil, err
	}
	if len(i.tasks) >= maxTasks {
		return nil, fault.Conflict("an investigation holds at most %d tasks", maxTasks)
	}
	edit.Title = cmp.Or(edit.Title, new(""))
	d, err := Task{}.differences(edit, users)
	if err != nil {
		return nil, err
	}
	added := events.TaskAdded{InvestigationID: i.ID, TaskID: id, Title: d.Title}
	replace(&added.AssigneeID, d.AssigneeID)
	replace(&added.DueAt, d.DueAt)
	return []events.Event{added}, nil
}

func (i Investigation) updateTask(by auth.Principal, id string, edit TaskEdit, users []string) ([]events.Event, error) {
	if err := i.MayUpdate(by); err != nil {
		return nil, err
	}
	t, ok := i.task(id)
	if !ok {
		return nil, fault.NotFound("no such task")
	}
	updated, err := t.differences(edit, users)
	if err != nil || updated == (events.TaskUpdated{InvestigationID: i.ID, TaskID: id, Title: t.Title}) {
		return nil, err
	}
	return []events.Event{updated}, nil
}

// differences reads an edit, and returns what it changes. Users hold its assignee, if the tenant has them.
func (t Task) differences(edit TaskEdit, users []string) (events.TaskUpdated, error) {
	d := events.TaskUpdated{InvestigationID: t.InvestigationID, TaskID: t.ID, Title: t.Title}
	var title *string
	if err := cmp.Or(
		differ(&title, t.Title, edit.Title, readTitle),
		differ(&d.AssigneeID, t.AssigneeID, edit.AssigneeID, orNone(readAssignee)),
		differ(&d.DueAt, t.DueAt, edit.DueAt, orNone(readDue)),
	); err != nil {
		return d, err
	}
	replace(&d.Title, title)
	if edit.Done != nil && *edit.Done != t.Done {
		d.Done = edit.Done
	}
	return d, requireUsers("assignee_id", nonEmpty(d.AssigneeID), users)
}
