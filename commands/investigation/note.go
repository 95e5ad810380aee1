package investigation

import (
	"context"
	"strings"
	"time"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
)

// Note is what someone wrote down. Author is their user name.
type Note struct {
	ID, Content, AuthorID, Author string
	CreatedAt                     time.Time
}

// AddNote takes a note.
func (n *Notebook) AddNote(
	ctx context.Context, by auth.Principal, target Target, content string,
) (_ Note, revision int64, _ error) {
	id := commands.NewID(ctx)
	after, err := n.investigations.decide(
		ctx, by, target, func(i Investigation) ([]events.Event, error) { return i.AddNote(by, id, content) },
	)
	return Note{ID: id, Content: content, AuthorID: by.ID, Author: by.Name, CreatedAt: after.UpdatedAt}, after.Revision, err
}

// AddNote keeps the text as it was typed, since the indentation of a pasted log is part of it.
func (i Investigation) AddNote(by auth.Principal, id, content string) ([]events.Event, error) {
	if err := i.MayUpdate(by); err != nil {
		return nil, err
	}
	if strings.TrimSpace(content) == "" {
		return nil, fault.Invalid("content must not be empty")
	}
	if _, err := input.Bounded("content", content, maxNote); err != nil {
		return nil, err
	}
	return []events.Event{events.NoteAdded{InvestigationID: i.ID, NoteID: id, Content: content}}, nil
}
