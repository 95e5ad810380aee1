package queries

import (
	"context"
	"time"
)

// Note is what someone wrote down in an investigation. Author is their user name.
type Note struct {
	ID, Content, AuthorID, Author string
	CreatedAt                     time.Time
}

// notes returns an investigation's, oldest first.
func (v view) notes(ctx context.Context, investigationID string) ([]Note, error) {
	return all[Note](ctx, v, `SELECT id, content, author, author_name, created_at FROM note
		WHERE investigation = $1 ORDER BY sequence`, investigationID)
}
