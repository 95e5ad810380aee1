package queries

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/detection/kept"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/samples/analysis"
	"github.com/custody/custody/internal/storage/rowkey"
)

// spansAtOnce is how many changed values are looked for among the samples' in one read.
const spansAtOnce = 10_000

// TenantsToReview returns the tenants that have an analysis, and in which an event or the clock may have changed
// something after a point; and the present point of the history. It costs a few probes of an index for each tenant.
func (q *Queries) TenantsToReview(ctx context.Context, after kept.Point) (tenants []string, now kept.Point, err error) {
	tenants, err = read(ctx, q, anyTenant, func(v view) ([]string, error) {
		now = kept.Point{Sequence: v.sequence, Time: Now(ctx).UTC().Truncate(time.Microsecond)}
		return column[string](ctx, v, `
			WITH RECURSIVE found (tenant) AS (
				SELECT min(tenant) FROM verdict
				UNION ALL SELECT (SELECT min(tenant) FROM verdict WHERE tenant > found.tenant) FROM found WHERE tenant IS NOT NULL
			)
			SELECT tenant FROM found WHERE tenant IS NOT NULL AND (
				(SELECT max(first) FROM append WHERE tenant = found.tenant) > $1
				OR (SELECT min(valid_from) FROM observable WHERE early AND valid_from > $2) <= $3
				OR EXISTS (SELECT FROM allowlist WHERE tenant = found.tenant AND expires_at > $2 AND expires_at <= $3)
			)`, after.Sequence, after.Time, now.Time)
	})
	return tenants, now, err
}

// VerdictsToReview returns the analyses whose verdict a window may bear on: those that were judged or ended in it,
// those with a value that may have become live, and those whose indicator came again or may have been excused.
// For a window without a start, that is all of them.
func (q *Queries) VerdictsToReview(ctx context.Context, tenant string, w kept.Window) (ids []string, err error) {
	change := kept.AnyValues
	if w.After != (kept.Point{}) {
		if change, err = q.ChangeIn(ctx, tenant, w); err != nil {
			return nil, err
		}
	}
	revisedAfter := w.After.Sequence
	if change == kept.AnyValues {
		revisedAfter = 0
	}
	ids, err = read(ctx, q, tenant, func(v view) ([]string, error) {
		return column[string](ctx, v, `
			SELECT analysis::text FROM verdict WHERE tenant = $1 AND revised > $2
			UNION ALL
			SELECT analysis::text FROM verdict WHERE tenant = $1 AND level = $3 AND own -> 0 ->> 'code' = $4
			   AND EXISTS (SELECT FROM append WHERE tenant = $1 AND first > $2 AND $5 = ANY (types))`,
			tenant, revisedAfter, analysis.Malicious, analysis.KnownIndicator, events.AllowlistAdded{}.Type())
	})
	if err == nil && change == kept.NamedValues {
		covered, errCovered := q.analysesUnderChange(ctx, tenant, w)
		resting, errResting := q.analysesOnArrived(ctx, tenant, w)
		ids, err = slices.Concat(ids, covered, resting), errors.Join(errCovered, errResting)
	}
	slices.Sort(ids)
	return slices.Compact(ids), err
}

// analysesOnArrived returns those with a reason that rests on one of a window's indicators, which may now say otherwise.
func (q *Queries) analysesOnArrived(ctx context.Context, tenant string, w kept.Window) ([]string, error) {
	return read(ctx, q, tenant, func(v view) ([]string, error) {
		// The index of reasons serves only bitmap scans.
		if _, err := v.Exec(ctx, `SET LOCAL enable_seqscan = off`); err != nil {
			return nil, err
		}
		return column[string](ctx, v, `SELECT r.analysis::text FROM arrival a, LATERAL (
				SELECT analysis, tenant FROM verdict WHERE own @> jsonb_build_array(jsonb_build_object('indicator_id', a.id)) OFFSET 0
			) r WHERE r.tenant = $1 AND `+arrivedIndicator,
			tenant, w.After.Sequence, w.UpTo.Sequence)
	})
}

// analysesUnderChange returns those with a value that one of a window's indicators may cover.
func (q *Queries) analysesUnderChange(ctx context.Context, tenant string, w kept.Window) (ids []string, _ error) {
	lines, err := q.ChangedValues(ctx, tenant, w, kept.NamedValues)
	if err != nil {
		return nil, err
	}
	changed := map[value.Value]bool{}
	search := func() error {
		found, err := q.analysesUnder(ctx, tenant, slices.Collect(maps.Keys(changed)))
		ids = append(ids, found...)
		clear(changed)
		return err
	}
	for line := range strings.Lines(lines) {
		indicated := value.Parse(line)
		if indicated.Kind == value.URL { // it covers itself with any query, which only its host's span holds
			indicated = indicated.Host()
		}
		changed[indicated] = true
		if len(changed) == spansAtOnce {
			if err := search(); err != nil {
				return nil, err
			}
		}
	}
	err = search()
	return ids, err
}

func (q *Queries) analysesUnder(ctx context.Context, tenant string, values []value.Value) ([]string, error) {
	prefix := rowkey.OfValues(tenant)
	lows, highs := make([][]byte, len(values)), make([][]byte, len(values))
	for i, indicated := range values {
		lows[i], highs[i] = indicated.Span(prefix)
	}
	return read(ctx, q, tenant, func(v view) ([]string, error) {
		if _, err := v.Exec(ctx, onlyIndexScans); err != nil {
			return nil, err
		}
		return column[string](ctx, v, `SELECT DISTINCT h.analysis::text FROM unnest($1::bytea[], $2::bytea[]) AS span (low, high),
			LATERAL (SELECT analysis FROM analysis_value WHERE value >= low AND value < high OFFSET 0) h`, lows, highs)
	})
}
