package projections

import "github.com/custody/custody/events"

func (b *batch) task(e event) {
	switch d := e.Event.(type) {
	case events.TaskAdded:
		b.exec(`INSERT INTO task (id, investigation, sequence, revision, created_at, title, assignee, due_at)
			VALUES ($1, $2, $3, $4, $5, $6, nullif($7, '')::uuid, nullif($8, '')::timestamptz)`,
			d.TaskID, d.InvestigationID, e.Sequence, e.Revision, e.Time, d.Title, d.AssigneeID, d.DueAt)
	case events.TaskUpdated:
		b.exec(`UPDATE task SET revision = $2, title = $3, done = coalesce($4, done),
				`+setOrClear("assignee", "$5", "uuid")+`, `+setOrClear("due_at", "$6", "timestamptz")+`
			WHERE id = $1`,
			d.TaskID, e.Revision, d.Title, d.Done, d.AssigneeID, d.DueAt)
	}
}
