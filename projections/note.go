package projections

import "github.com/custody/custody/events"

func (b *batch) note(e event) {
	if d, ok := e.Event.(events.NoteAdded); ok {
		b.exec(`INSERT INTO note (investigation, sequence, id, author, created_at, author_name, content, lower_content)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
			d.InvestigationID, e.Sequence, d.NoteID, e.Actor.ID, e.Time, e.Actor.Name, d.Content, lowered(&d.Content))
	}
}
