package embedded

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"
)

// A page is fetched whole before any of it is sent, so that a slow client holds
// no connection. It ends with the event that reaches either limit.
const (
	pageEvents = 512
	pageBytes  = 1 << 20
)

// pageSQL cuts by bytes inside Postgres, where a value's length is known without unpacking it.
const pageSQL = `
	SELECT position, revision, created, id, stream, type, metadata, data
	FROM (
		SELECT *, sum(octet_length(metadata) + octet_length(data))
			OVER (ORDER BY %[2]s ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before
		FROM custody_log.event WHERE %[1]s ORDER BY %[2]s LIMIT $2
	) AS page
	WHERE coalesce(bytes_before, 0) < $3
	ORDER BY %[2]s`

// cursor walks one stream by revision, or the whole log by position.
type cursor struct {
	stream    string // or allStreams
	backwards bool
	past      int64 // the next event is the nearest one beyond this
}

// next returns up to limit events and moves past them. It reports whether there may be more.
func (c *cursor) next(ctx context.Context, pool *pgxpool.Pool, limit int64) (events []event, more bool, err error) {
	limit = min(limit, pageEvents)
	sql, args := c.query(limit)
	var e event
	size := 0
	columns := []any{&e.position, &e.revision, &e.created, &e.id, &e.stream, &e.kind, &e.metadata, &e.data}
	err = forEachRow(ctx, pool, sql, args, columns, func() {
		events, size = append(events, e), size+len(e.metadata)+len(e.data)
	})
	if err != nil || len(events) == 0 {
		return nil, false, err
	}
	c.past = e.revision
	if c.stream == allStreams {
		c.past = e.position
	}
	return events, int64(len(events)) == limit || size >= pageBytes, nil
}

func (c *cursor) query(limit int64) (sql string, args []any) {
	key, where, args := "position", "", []any{c.past, limit, pageBytes}
	if c.stream != allStreams {
		key, where, args = "revision", "stream = $4 AND ", append(args, c.stream)
	}
	if c.backwards {
		return fmt.Sprintf(pageSQL, where+key+" < $1", key+" DESC"), args
	}
	return fmt.Sprintf(pageSQL, where+key+" > $1", key), args
}
