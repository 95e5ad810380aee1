package queries

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/internal/platform/fault"
)

// Paging selects one page of a list. Pages count from 1.
type Paging struct{ Page, Size int }

// Page is one page of a list, and the size of the whole.
type Page[T any] struct {
	Items []T
	Total int
}

// all returns the rows, with the columns in the order of T's fields.
func all[T any](ctx context.Context, v view, sql string, args ...any) ([]T, error) {
	rows, _ := v.Query(ctx, sql, args...) // the rows carry the error
	return pgx.CollectRows(rows, pgx.RowToStructByPos[T])
}

// column returns the rows of a query with one column.
func column[T any](ctx context.Context, v view, sql string, args ...any) ([]T, error) {
	rows, _ := v.Query(ctx, sql, args...)
	return pgx.CollectRows(rows, pgx.RowTo[T])
}

// one returns the first row, or says that there is no such noun.
func one[T any](ctx context.Context, v view, noun, sql string, args ...any) (T, error) {
	rows, _ := v.Query(ctx, sql, args...)
	row, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[T])
	if errors.Is(err, pgx.ErrNoRows) {
		return row, fault.NotFound("no such %s", noun)
	}
	return row, err
}

// count returns the one number that the query selects.
func count(ctx context.Context, v view, sql string, args ...any) (n int, err error) {
	err = v.QueryRow(ctx, sql, args...).Scan(&n)
	return n, err
}

// filter builds a WHERE clause from the conditions that apply, so that each combination gets its own plan.
type filter struct {
	conditions []string
	args       []any
}

// and adds a condition in which each ? stands for the next argument.
func (f *filter) and(condition string, args ...any) {
	for _, arg := range args {
		f.args = append(f.args, arg)
		condition = strings.Replace(condition, "?", "$"+strconv.Itoa(len(f.args)), 1)
	}
	f.conditions = append(f.conditions, "("+condition+")")
}

func (f *filter) where() string {
	if len(f.conditions) == 0 {
		return " "
	}
	return " WHERE " + strings.Join(f.conditions, " AND ") + " "
}

// paged returns the LIMIT and OFFSET clause for a page, and the filter's arguments with its own.
func (f *filter) paged(p Paging) (string, []any) { return f.window((p.Page-1)*p.Size, p.Size) }

// window is paged for any part of a list. A limit that is a nil pointer is none.
func (f *filter) window(offset int, limit any) (string, []any) {
	n := len(f.args)
	return " LIMIT $" + strconv.Itoa(n+1) + " OFFSET $" + strconv.Itoa(n+2) + " ",
		append(f.args[:n:n], limit, offset)
}

// list returns one page of `SELECT columns FROM from`, and counts the whole.
func list[T any](ctx context.Context, v view, columns, from string, f filter, order string, p Paging) (page Page[T], err error) {
	if page.Total, err = count(ctx, v, "SELECT count(*) FROM "+from+f.where(), f.args...); err != nil {
		return page, err
	}
	limit, args := f.paged(p)
	page.Items, err = all[T](ctx, v, "SELECT "+columns+" FROM "+from+f.where()+"ORDER BY "+order+limit, args...)
	return page, err
}
