package workbench

import (
	"net/http"
	"time"

	"github.com/custody/custody/internal/platform/etag"

	"github.com/custody/custody/commands/investigation"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/queries"
)

func (n *Notebook) mountTasks(a *api.API) {
	const tag, path = "Investigations", "/analysis/investigations/{id}/tasks"
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: path, Need: auth.InvestigationReadOwn,
		Tag: tag, Summary: "List the tasks, oldest first",
	}, n.listTasks)
	api.Handle(a, api.Route{
		Method: http.MethodPost, Path: path, Need: auth.InvestigationUpdateOwn, Status: http.StatusCreated,
		Tag: tag, Summary: "Add a task",
	}, n.addTask)
	api.Handle(a, api.Route{
		Method: http.MethodPatch, Path: path + "/{task_id}", Need: auth.InvestigationUpdateOwn,
		Tag: tag, Summary: "Change some of a task's fields",
	}, n.updateTask)
}

// TaskJSON is exported because the OpenAPI generator skips an embedded type that is not.
type TaskJSON struct {
	ID              string     `json:"id" format:"uuid"`
	InvestigationID string     `json:"investigation_id" format:"uuid"`
	Title           string     `json:"title"`
	AssigneeID      *string    `json:"assignee_id" format:"uuid"`
	DueAt           *time.Time `json:"due_at"`
	Done            bool       `json:"done"`
	CreatedAt       time.Time  `json:"created_at"`
	ETag            string     `json:"etag" doc:"For If-Match. It moves only when this task changes."`
}

func taskOf(t queries.Task) TaskJSON {
	return TaskJSON{
		ID: t.ID, InvestigationID: t.InvestigationID, Title: t.Title, AssigneeID: api.OrNull(t.AssigneeID),
		DueAt: inUTC(t.DueAt), Done: t.Done, CreatedAt: t.CreatedAt.UTC(), ETag: etag.Of(t.Revision),
	}
}

func sendTask(c *api.Call, t investigation.Task) TaskJSON {
	setETag(c, t.Revision)
	return taskOf(queries.Task{
		ID: t.ID, InvestigationID: t.InvestigationID, Title: t.Title, AssigneeID: t.AssigneeID,
		DueAt: dueOf(t.DueAt), Done: t.Done, CreatedAt: t.CreatedAt, Revision: t.Revision,
	})
}

func (n *Notebook) listTasks(c *api.Call, in struct {
	investigationPath
	api.Paging
},
) (api.Page[TaskJSON], error) {
	page, err := n.Queries.Tasks(c, c.By, in.ID, in.Query())
	return api.PageOf(in.Paging, page, taskOf), err
}

type newTaskJSON struct {
	Title      string  `json:"title" maxLength:"500" byHandler:"maxLength"`
	AssigneeID *string `json:"assignee_id,omitempty" doc:"A user's id. A task gives its assignee no right to the investigation."`
	DueAt      *string `json:"due_at,omitempty" doc:"A time."`
}

func (n *Notebook) addTask(c *api.Call, in struct {
	investigationWrite
	Body newTaskJSON
},
) (TaskJSON, error) {
	edit := investigation.TaskEdit{Title: &in.Body.Title, AssigneeID: in.Body.AssigneeID, DueAt: in.Body.DueAt}
	task, err := n.Entries.AddTask(c, c.By, in.target(), edit)
	if err != nil {
		return TaskJSON{}, err
	}
	return sendTask(c, task), nil
}

type taskEditJSON struct {
	Title      *string   `json:"title,omitempty" maxLength:"500" byHandler:"maxLength"`
	AssigneeID clearable `json:"assignee_id,omitempty" doc:"A user's id, or null for none."`
	DueAt      clearable `json:"due_at,omitempty" doc:"A time, or null for none."`
	Done       *bool     `json:"done,omitempty"`
}

func (n *Notebook) updateTask(c *api.Call, in struct {
	investigationWrite
	TaskID string `path:"task_id" format:"uuid"`
	Body   taskEditJSON
},
) (TaskJSON, error) {
	edit := investigation.TaskEdit{
		Title: in.Body.Title, AssigneeID: in.Body.AssigneeID.text, DueAt: in.Body.DueAt.text, Done: in.Body.Done,
	}
	task, err := n.Entries.UpdateTask(c, c.By, in.target(), in.TaskID, edit)
	if err != nil {
		return TaskJSON{}, err
	}
	return sendTask(c, task), nil
}
