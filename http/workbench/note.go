package workbench

import (
	"net/http"
	"time"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/queries"
)

func (n *Notebook) mountNotes(a *api.API) {
	api.Handle(a, api.Route{
		Method: http.MethodPost, Path: "/analysis/investigations/{id}/notes", Need: auth.InvestigationUpdateOwn,
		Status: http.StatusCreated,
		Tag:    "Investigations", Summary: "Take a note",
	}, n.addNote)
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: "/analysis/investigations/{id}/notes", Need: auth.InvestigationReadOwn,
		Tag: "Investigations", Summary: "List the notes, newest first",
	}, n.listNotes)
}

type noteJSON struct {
	ID        string    `json:"id" format:"uuid"`
	Content   string    `json:"content"`
	AuthorID  string    `json:"author_id" format:"uuid"`
	CreatedAt time.Time `json:"created_at"`
}

func noteOf(n queries.Note) noteJSON {
	return noteJSON{ID: n.ID, Content: n.Content, AuthorID: n.AuthorID, CreatedAt: n.CreatedAt.UTC()}
}

type newNoteJSON struct {
	Content string `json:"content" maxLength:"100000" byHandler:"maxLength"`
}

func (n *Notebook) addNote(c *api.Call, in struct {
	investigationWrite
	Body newNoteJSON
},
) (noteJSON, error) {
	note, revision, err := n.Entries.AddNote(c, c.By, in.target(), in.Body.Content)
	if err != nil {
		return noteJSON{}, err
	}
	setETag(c, revision)
	return noteOf(queries.Note(note)), nil
}

func (n *Notebook) listNotes(c *api.Call, in struct {
	investigationPath
	api.Paging
},
) (api.Page[noteJSON], error) {
	page, err := n.Queries.Notes(c, c.By, in.ID, in.Query())
	return api.PageOf(in.Paging, page, noteOf), err
}
