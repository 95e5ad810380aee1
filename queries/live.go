package queries

import (
	"context"

	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/storage/rowkey"
)

// The conditions here are about a row h of observable and its object o, whose version is that of h. Their parameters
// are SQL, such as "$2". Together with the allowlist, which is judged in Go, they say what [value.Indicated.Reason] says.

// joinAllValues prepares a query that joins objects to all their values. No index finds an object's rows in observable,
// so a nested loop, which statistics that lag behind an ingest would favour, scans it for each object.
func (v view) joinAllValues(ctx context.Context) error {
	_, err := v.Exec(ctx, `SET LOCAL enable_nestloop = off`)
	return err
}

// inForce holds if the value is live at a time, unless the allowlist excuses it.
func inForce(now string) string {
	return `(` + valid(now) + ` AND (` + neverExpires + ` OR EXISTS (SELECT FROM ` + carriers + ` WHERE ` + carriedUntil + ` > ` + now + `)))`
}

// inForceThrough holds if the value would be in force even if only this source had brought it.
func inForceThrough(source, now string) string {
	return `(` + valid(now) + ` AND ` + carriedBy(source) + ` AND (` + source + `::uuid <> ALL (` + expiringSources + `)
		OR EXISTS (SELECT FROM ` + carriers + ` WHERE c.source = ` + source + ` AND ` + carriedUntil + ` > ` + now + `)))`
}

// carriedBy holds if a source carries the object o, or was the last to withdraw it.
func carriedBy(source string) string {
	return `coalesce(` + source + `::uuid = ANY (o.sources), false)`
}

func valid(now string) string {
	return `h.actionable AND NOT (o.retracted OR o.withdrawn OR o.revoked OR h.benign OR h.reserved OR (h.unproven AND o.derived))
		AND coalesce(h.valid_from <= ` + now + `, true) AND coalesce(h.valid_until > ` + now + `, true)`
}

const (
	expiringSources = `ARRAY(SELECT id FROM source WHERE expire_after_days IS NOT NULL)`
	// neverExpires spares most objects the look at their carriers.
	neverExpires = `(o.held OR NOT o.sources <@ ` + expiringSources + `)`
	// carriers are the ways c in which the object o is carried.
	carriers = `unnest(o.lists, o.sources, o.seen) AS c (list, source, seen)`
	// carriedUntil is when c expires. A list is renewed with its source, and anything else only by coming again.
	carriedUntil = `(SELECT greatest(c.seen, CASE WHEN c.list <> '00000000-0000-0000-0000-000000000000' THEN s.listed_at END)
		+ s.expire_after_days * interval '24 hours' FROM source s WHERE s.id = c.source)`
	// expiryColumn selects when the last source of the object o expires, or NULL if one never does.
	expiryColumn = `CASE WHEN NOT (o.withdrawn OR ` + neverExpires + `) THEN (SELECT max(` + carriedUntil + `) FROM ` + carriers + `) END`
)

// excused returns the texts of the tenant's actionable values that its allowlist excuses.
func (q *Queries) excused(ctx context.Context, v view, tenant string) ([]string, error) {
	allowed, err := q.allowlist(ctx, v, tenant)
	if err != nil {
		return nil, err
	}
	var lows, highs [][]byte
	for _, entry := range allowed.Values() {
		low, high := entry.Span(rowkey.OfValues(tenant))
		if entry.Kind == value.URL { // it covers itself with any query, which only its host's span holds
			low, high = entry.Host().Span(rowkey.OfValues(tenant))
		}
		lows, highs = append(lows, low), append(highs, high)
	}
	under, err := all[value.Value](ctx, v, `SELECT DISTINCT h.kind, h.text, '' FROM unnest($1::bytea[], $2::bytea[]) AS span (low, high),
		LATERAL (SELECT kind, text FROM observable WHERE value >= low AND value < high AND `+isActionable+` OFFSET 0) h`, lows, highs)
	excused := []string{}
	for _, held := range under {
		if allowed.Excuses(held, held) {
			excused = append(excused, held.Text)
		}
	}
	return excused, err
}

// standingColumns select the [stix.Standing] of the object o.
const standingColumns = `o.revoked, o.derived, o.retracted, o.withdrawn, ` + expiryColumn
