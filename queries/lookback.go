package queries

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/detection/kept"
	"github.com/custody/custody/internal/storage/rowkey"
)

// TenantsWithLogs returns the tenants that have kept batches, and the present point of the history.
// It costs one probe of an index for each of them, and one more.
func (q *Queries) TenantsWithLogs(ctx context.Context) (tenants []kept.Tenant, now kept.Point, err error) {
	const oldest = `SELECT tenant, sequence, time FROM log_batch WHERE kept AND NOT erased`
	tenants, err = read(ctx, q, anyTenant, func(v view) ([]kept.Tenant, error) {
		now = kept.Point{Sequence: v.sequence, Time: Now(ctx).UTC().Truncate(time.Microsecond)}
		rows, _ := v.Query(ctx, `
			WITH RECURSIVE oldest AS (
				(`+oldest+` ORDER BY tenant, sequence LIMIT 1)
				UNION ALL
				SELECT b.* FROM oldest, LATERAL (`+oldest+` AND tenant > oldest.tenant ORDER BY tenant, sequence LIMIT 1) b
			)
			SELECT o.tenant, o.sequence, o.time, coalesce(l.job::text, ''), coalesce((SELECT status FROM job WHERE id = l.job), ''),
			       coalesce(l.after, 0), coalesce(l.after_time, 'epoch'), coalesce(l.up_to, 0), coalesce(l.up_to_time, 'epoch')
			FROM oldest o LEFT JOIN lookback l USING (tenant)`)
		return pgx.CollectRows(rows, func(row pgx.CollectableRow) (t kept.Tenant, _ error) {
			err := row.Scan(&t.ID, &t.Oldest.Sequence, &t.Oldest.Time, &t.JobID, &t.Status,
				&t.Window.After.Sequence, &t.Window.After.Time, &t.Window.UpTo.Sequence, &t.Window.UpTo.Time)
			return t, err
		})
	})
	return tenants, now, err
}

// LookbackWindow returns the window of a tenant's newest look back.
func (q *Queries) LookbackWindow(ctx context.Context, tenant string) (kept.Window, error) {
	return read(ctx, q, tenant, func(v view) (w kept.Window, _ error) {
		err := v.QueryRow(ctx, `SELECT after, after_time, up_to, up_to_time FROM lookback WHERE tenant = $1`, tenant).
			Scan(&w.After.Sequence, &w.After.Time, &w.UpTo.Sequence, &w.UpTo.Time)
		return w, err
	})
}

// These conditions take windowArgs.
const (
	// arrivedIndicator is about a row a of arrival. Content that was known counts too, since it can renew its object.
	arrivedIndicator = `a.sequence > $2 AND a.sequence <= $3 AND a.version IS NOT NULL AND a.id LIKE 'indicator--%'
		AND (SELECT tenant FROM ingest WHERE id = a.ingest) = $1`
	// cameDue and ownValue are about a row h of observable, of any version.
	cameDue  = `h.early AND h.valid_from > $4 AND h.valid_from <= $5`
	ownValue = `h.actionable AND NOT (h.benign OR h.reserved) AND position($6::bytea IN h.value) = 1`
)

func windowArgs(tenant string, w kept.Window) []any {
	return []any{tenant, w.After.Sequence, w.UpTo.Sequence, w.After.Time, w.UpTo.Time, rowkey.OfValues(tenant)}
}

// ChangeIn says which values may have become live in a window. It reads little more than the window's own rows.
func (q *Queries) ChangeIn(ctx context.Context, tenant string, w kept.Window) (kept.Change, error) {
	freeing := []string{events.AllowlistRemoved{}.Type(), events.RetractionApplied{}.Type(), events.SourceUpdated{}.Type()}
	type changes struct {
		Named, Freed bool
		// Listed has the last listing of each source whose objects expire.
		Listed map[string]time.Time
	}
	found, err := read(ctx, q, tenant, func(v view) (changes, error) {
		// A plan for any window would expect a wide one, and look for its first row by scanning the table.
		if _, err := v.Exec(ctx, onlyIndexScans); err != nil {
			return changes{}, err
		}
		return one[changes](ctx, v, "change", `
			SELECT EXISTS (SELECT FROM arrival a WHERE `+arrivedIndicator+`) OR EXISTS (SELECT FROM observable h WHERE `+cameDue+` AND `+ownValue+`),
			       EXISTS (SELECT FROM append WHERE tenant = $1 AND first > $2 AND first <= $3 AND types && $7)
			       OR EXISTS (SELECT FROM allowlist WHERE tenant = $1 AND expires_at > $4 AND expires_at <= $5),
			       (SELECT json_object_agg(id, listed_at) FROM source WHERE tenant = $1 AND expire_after_days IS NOT NULL AND listed_at IS NOT NULL)`,
			append(windowArgs(tenant, w), freeing)...)
	})
	if err == nil && !found.Freed && len(found.Listed) > 0 {
		found.Freed, err = q.renewedAfterExpiry(ctx, tenant, w.After, found.Listed)
	}
	switch {
	case found.Freed:
		return kept.AnyValues, err
	case found.Named:
		return kept.NamedValues, err
	}
	return kept.NoValues, err
}

// renewedAfterExpiry reports whether a source was listed again later than its objects would have lasted at a point.
func (q *Queries) renewedAfterExpiry(ctx context.Context, tenant string, at kept.Point, listed map[string]time.Time) (bool, error) {
	ctx = AsOf(ctx, Moment(at))
	return read(ctx, q, tenant, func(v view) (renewed bool, _ error) {
		err := v.QueryRow(ctx, `SELECT EXISTS (SELECT FROM source WHERE tenant = $1
			AND coalesce(listed_at, created_at) + expire_after_days * interval '24 hours' <= ($2::json ->> id::text)::timestamptz)`,
			tenant, listed).Scan(&renewed)
		return renewed, err
	})
}

// ChangedValues returns the values of a change, one a line. They include all that became live in the window and
// still are, and may include others, some more than once.
func (q *Queries) ChangedValues(ctx context.Context, tenant string, w kept.Window, change kept.Change) (string, error) {
	return read(ctx, q, tenant, func(v view) (string, error) {
		if change == kept.AnyValues {
			if err := v.joinAllValues(ctx); err != nil {
				return "", err
			}
			return v.valueLines(ctx, nil, `SELECT h.kind, h.text`+heldValues+` WHERE o.tenant = $1 AND `+inForce("$2"), tenant, w.UpTo.Time)
		}
		if _, err := v.Exec(ctx, onlyIndexScans); err != nil {
			return "", err
		}
		return v.valueLines(ctx, nil, `
			SELECT h.kind, h.text FROM (SELECT DISTINCT key FROM arrival a WHERE `+arrivedIndicator+`) a,
				LATERAL (SELECT version FROM object WHERE key = a.key OFFSET 0) o,
				LATERAL (SELECT kind, text FROM observable h WHERE version = o.version AND `+ownValue+` OFFSET 0) h
			UNION ALL SELECT kind, text FROM observable h WHERE `+cameDue+` AND `+ownValue, windowArgs(tenant, w)...)
	})
}
