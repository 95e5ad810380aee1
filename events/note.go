package events

var noteEvents = []Event{NoteAdded{}}

// NoteAdded is on the investigation's stream, and its actor is the author. A note is never changed.
type NoteAdded struct {
	InvestigationID string `json:"investigation_id"`
	NoteID          string `json:"note_id"`
	Content         string `json:"content"`
}

// Type implements [Event].
func (NoteAdded) Type() string { return "note.added.v1" }

// Subjects implements [Event].
func (e NoteAdded) Subjects() []string { return []string{e.InvestigationID, e.NoteID} }
