package queries

import (
	"context"
	"time"

	"github.com/custody/custody/internal/access/auth"
)

// Note is what someone wrote down in an investigation. Author is their user name.
type Note struct {
	ID, Content, AuthorID, Author string
	CreatedAt                     time.Time
}

const noteColumns = "id, content, author, author_name, created_at"

// notes returns all of an investigation's, oldest first.
func (v view) notes(ctx context.Context, investigationID string) ([]Note, error) {
	return all[Note](ctx, v, `SELECT `+noteColumns+` FROM note WHERE investigation = $1 ORDER BY sequence`, investigationID)
}

// Notes lists an investigation's, newest first.
func (q *Queries) Notes(ctx context.Context, by auth.Principal, id string, p Paging) (Page[Note], error) {
	var f filter
	f.and("investigation = ?", id)
	return read(ctx, q, by.Tenant, func(v view) (Page[Note], error) {
		if err := v.mayRead(ctx, by, id); err != nil {
			return Page[Note]{}, err
		}
		return list[Note](ctx, v, noteColumns, "note", f, "sequence DESC", p)
	})
}
