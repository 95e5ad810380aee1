package projections

import "time"

// columns gathers rows for one statement that unnests them. What every event
// writes goes this way: starting a statement costs Postgres more than a small row does.
type columns [][]any

func (c *columns) add(row ...any) {
	if *c == nil {
		*c = make(columns, len(row))
	}
	for i, value := range row {
		(*c)[i] = append((*c)[i], value)
	}
}

// column returns the values that have been gathered for one.
func (c *columns) column(n int) []any {
	if *c == nil {
		return nil
	}
	return (*c)[n]
}

// execColumns queues a statement whose arguments are the columns, and empties them. Without rows it does nothing.
func (b *batch) execColumns(c *columns, sql string) {
	if *c == nil {
		return
	}
	args := make([]any, len(*c))
	for i, column := range *c {
		args[i] = column
	}
	b.exec(sql, args...)
	*c = nil
}

func nullIfZero(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t
}

func nullIfEmpty[T comparable](value T) any {
	var empty T
	if value == empty {
		return nil
	}
	return value
}
