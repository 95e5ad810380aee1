package events

// These are on the investigation's stream.
var taskEvents = []Event{TaskAdded{}, TaskUpdated{}}

// TaskAdded puts an open task on an investigation's checklist. DueAt is in RFC 3339.
type TaskAdded struct {
	InvestigationID string `json:"investigation_id"`
	TaskID          string `json:"task_id"`
	Title           string `json:"title"`
	AssigneeID      string `json:"assignee_id,omitzero"`
	DueAt           string `json:"due_at,omitzero"`
}

// Type implements [Event].
func (TaskAdded) Type() string { return "task.added.v1" }

// Subjects implements [Event].
func (e TaskAdded) Subjects() []string { return []string{e.InvestigationID, e.TaskID} }

// TaskUpdated holds the new value of each field that changed. An empty text clears the assignee or the due time.
type TaskUpdated struct {
	InvestigationID string `json:"investigation_id"`
	TaskID          string `json:"task_id"`
	// Title is always there, so that the event says by itself which task it is about.
	Title      string  `json:"title"`
	AssigneeID *string `json:"assignee_id,omitzero"`
	DueAt      *string `json:"due_at,omitzero"`
	Done       *bool   `json:"done,omitzero"`
}

// Type implements [Event].
func (TaskUpdated) Type() string { return "task.updated.v1" }

// Subjects implements [Event].
func (e TaskUpdated) Subjects() []string { return []string{e.InvestigationID, e.TaskID} }
