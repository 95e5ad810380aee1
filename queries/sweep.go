package queries

import (
	"context"
	"iter"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/internal/detection/kept"
	"github.com/custody/custody/internal/detection/sighting"
	"github.com/custody/custody/internal/intel/value"
)

// keptSegmentsAtOnce is how many one snapshot gives. None stays open while they are searched.
const keptSegmentsAtOnce = 1000

// KeptSegments yields those of a tenant's kept batches, in the order of their arrival.
func (q *Queries) KeptSegments(ctx context.Context, tenant string) iter.Seq2[kept.Segment, error] {
	return func(yield func(kept.Segment, error) bool) {
		for last := (kept.Segment{}); ; {
			page, err := read(ctx, q, tenant, func(v view) ([]kept.Segment, error) {
				return all[kept.Segment](ctx, v, `
					SELECT b.id::text, s.number, b.sequence, b.time, b.product, b.service, b.category,
					       s.blob, s.bytes, s.filter, s.first_at, s.last_at
					FROM log_batch b JOIN log_segment s ON s.batch = b.id
					WHERE b.tenant = $1 AND b.kept AND NOT b.erased AND b.sequence >= $2 AND (b.sequence > $2 OR s.number > $3)
					ORDER BY b.sequence, s.number LIMIT $4`, tenant, last.Sequence, last.Number, keptSegmentsAtOnce)
			})
			if err != nil {
				yield(kept.Segment{}, err)
				return
			}
			for _, last = range page {
				if !yield(last, nil) {
					return
				}
			}
			if len(page) < keptSegmentsAtOnce {
				return
			}
		}
	}
}

// HasUnkeptLogs reports whether the tenant has sent records within a span that can no longer be searched.
func (q *Queries) HasUnkeptLogs(ctx context.Context, tenant string, within sighting.Span) (bool, error) {
	return read(ctx, q, tenant, func(v view) (unkept bool, _ error) {
		err := v.QueryRow(ctx, `SELECT EXISTS (SELECT FROM log_batch b JOIN log_segment s ON s.batch = b.id
			WHERE b.tenant = $1 AND (b.erased OR NOT b.kept) AND coalesce(s.last_at >= $2, true) AND ($3 OR coalesce(s.first_at <= $4, true)))`,
			tenant, within.First, within.Last.IsZero(), within.Last).Scan(&unkept)
		return unkept, err
	})
}

// LogBatchIsErased reports whether a batch's records are gone, or about to go.
func (q *Queries) LogBatchIsErased(ctx context.Context, tenant, id string) (bool, error) {
	return read(ctx, q, tenant, func(v view) (erased bool, _ error) {
		err := v.QueryRow(ctx, `SELECT erased FROM log_batch WHERE id = $1 AND tenant = $2`, id, tenant).Scan(&erased)
		return erased, err
	})
}

// CheckSource returns an error unless the tenant has the source, or had it: the objects of one that was deleted stay.
func (q *Queries) CheckSource(ctx context.Context, tenant, id string) error {
	_, err := read(ctx, q, tenant, func(v view) (struct{}, error) {
		return one[struct{}](ctx, v, "source", `SELECT FROM source WHERE id = $1 AND tenant = $2`, id, tenant)
	})
	return err
}

// LiveValuesOf returns the values that are live through a source, each once, one a line.
func (q *Queries) LiveValuesOf(ctx context.Context, tenant, sourceID string) (string, error) {
	return read(ctx, q, tenant, func(v view) (string, error) {
		allowed, err := q.allowlist(ctx, v, tenant)
		if err != nil {
			return "", err
		}
		if err := v.joinAllValues(ctx); err != nil {
			return "", err
		}
		return v.valueLines(ctx, allowed, `SELECT DISTINCT h.kind, h.text`+heldValues+` WHERE o.tenant = $1 AND `+inForceThrough("$2", "$3"),
			tenant, sourceID, Now(ctx))
	})
}

// valueLines returns the values whose kind and text a query selects, but for those that are allowed.
// As lines, a million take a third of the memory that they would as values.
func (v view) valueLines(ctx context.Context, allowed *value.Allowlist, sql string, args ...any) (string, error) {
	var (
		lines strings.Builder
		held  value.Value
	)
	rows, _ := v.Query(ctx, sql, args...)
	_, err := pgx.ForEachRow(rows, []any{(*string)(&held.Kind), &held.Text}, func() error {
		if !allowed.Excuses(held, held) {
			lines.WriteString(held.Text)
			lines.WriteByte('\n')
		}
		return nil
	})
	return lines.String(), err
}
