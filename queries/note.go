package queries

import (
	"cmp"
	"context"
	"iter"
	"time"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// Note is what someone wrote down in an investigation. Author is their user name.
type Note struct {
	ID, Content, AuthorID, Author string
	CreatedAt                     time.Time
}

const noteColumns = "id, content, author, author_name, created_at"

// placedNote is a note with the sequence that orders it.
type placedNote struct {
	Note
	Sequence int64
}

// someNotes selects the [placedNote]s that meet a condition, in an order and a window, until it has 64 KiB or 1,000 of them.
func someNotes(condition, order, window string) string {
	return `SELECT ` + noteColumns + `, sequence FROM (
		SELECT *, sum(octet_length(content)) OVER (ORDER BY sequence ` + order + ` ROWS UNBOUNDED PRECEDING) - octet_length(content) AS before
		FROM (SELECT * FROM note WHERE ` + condition + ` ORDER BY sequence ` + order + window + `) chosen LIMIT 1000
	) counted WHERE before < 65536`
}

// NewestNotes yields so many of an investigation's newest notes, or all for nil, oldest first. It reads those
// that i lacks as their turn comes, so that they are never in memory together.
func (q *Queries) NewestNotes(ctx context.Context, i Investigation, wanted *int) iter.Seq2[Note, error] {
	return func(yield func(Note, error) bool) {
		var skip int
		if wanted != nil {
			skip = max(i.NoteCount-*wanted, 0)
		}
		// Notes are only ever added at the end, so later reads find the earlier ones in the same places.
		var after int64
		for left := i.NoteCount - skip - len(i.Notes); left > 0; skip = 0 {
			page, err := readPoint(ctx, q, i.Tenant, func(b pointBatch, page *[]placedNote) {
				queueAll(b, page, someNotes(`investigation = $1 AND sequence > $2`, "ASC", ` LIMIT $3 OFFSET $4`), i.ID, after, left, skip)
			})
			if len(page) == 0 {
				yield(Note{}, cmp.Or(err, fault.NotFound("no such investigation")))
				return
			}
			for _, n := range page {
				if left, after = left-1, n.Sequence; !yield(n.Note, nil) {
					return
				}
			}
		}
		for _, n := range i.Notes {
			if !yield(n, nil) {
				return
			}
		}
	}
}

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
