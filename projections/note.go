package projections

import "github.com/custody/custody/events"

func (b *batch) note(e event) {
	if d, ok := e.Event.(events.NoteAdded); ok {
		b.notes.add(d.InvestigationID, e.Sequence, d.NoteID, e.Actor.ID, e.Time, e.Actor.Name, d.Content, lowered(&d.Content))
	}
}

func (b *batch) writeNotes() {
	b.execColumns(&b.notes, `INSERT INTO note (investigation, sequence, id, author, created_at, author_name, content, lower_content)
		SELECT * FROM unnest($1::uuid[], $2::bigint[], $3::uuid[], $4::uuid[], $5::timestamptz[], $6::text[], $7::text[], $8::text[])`)
}
