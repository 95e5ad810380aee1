package queries

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/internal/intel/edition"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/storage/rowkey"
)

// comparedWait bounds how long a body waits for its carrier's earlier ones.
const comparedWait = time.Minute

// AwaitCompared returns once the bodies of a carrier that have been compared so far are decided, since they change its lists.
func (q *Queries) AwaitCompared(ctx context.Context, tenant, carrier string) error {
	wait, cancel := context.WithTimeout(ctx, comparedWait)
	defer cancel()
	var until *int64
	_, err := await(wait, q, func(ctx context.Context) (any, bool, error) {
		busy, err := read(ctx, q, tenant, func(v view) (int, error) {
			if until == nil {
				until = &v.sequence
			}
			return count(ctx, v, `SELECT count(*) FROM job j JOIN ingest i ON i.job = j.id
				WHERE j.status IN ('pending', 'running') AND i.tenant = $1 AND i.carrier = $2 AND i.changes IS NOT NULL AND i.sequence <= $3`,
				tenant, carrier, *until)
		})
		return nil, busy == 0, err
	})
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return fault.Unavailable(err, "an earlier body from the same sender is still being decided; send this one again later")
	}
	return err
}

// Listed calls each for what a carrier has brought, within a scope, but for what has been retracted.
func (q *Queries) Listed(ctx context.Context, scope edition.Scope, each func(edition.Listed)) error {
	const columns = `SELECT key, coalesce(part, ''), coalesce(fingerprint, 0), version`
	sql, args := columns+` FROM listing WHERE tenant = $1 AND carrier = $2`, []any{scope.Tenant, scope.Carrier}
	if !scope.Whole {
		sql += ` AND part = ANY ($3) UNION ALL ` + columns + ` FROM unnest($4::uuid[]) AS named (wanted), LATERAL (
			SELECT a.* FROM arrival a WHERE key = wanted AND version IS NOT NULL AND part IS NULL
			  AND (SELECT carrier = $2 AND NOT retracted FROM ingest WHERE id = a.ingest) ORDER BY sequence + 0 DESC LIMIT 1) last`
		args = append(args, scope.Parts, scope.Keys)
	}
	_, err := read(ctx, q, scope.Tenant, func(v view) (any, error) {
		var l edition.Listed
		rows, _ := v.Query(ctx, sql, args...)
		return pgx.ForEachRow(rows, []any{&l.Key, &l.Part, &l.Fingerprint, &l.Version}, func() error { each(l); return nil })
	})
	return err
}

// PartDates calls each with the date of the newest version of each part in a scope that its carrier has brought.
func (q *Queries) PartDates(ctx context.Context, scope edition.Scope, each func(part string, modified time.Time)) error {
	_, err := read(ctx, q, scope.Tenant, func(v view) (any, error) {
		var part string
		var modified time.Time
		rows, _ := v.Query(ctx, `SELECT a.part, max(a.part_modified) FROM arrival a JOIN ingest i ON i.id = a.ingest
			WHERE a.part = ANY ($3) AND a.part_modified IS NOT NULL AND i.tenant = $1 AND i.carrier = $2 AND NOT i.retracted GROUP BY 1`,
			scope.Tenant, scope.Carrier, scope.Parts)
		return pgx.ForEachRow(rows, []any{&part, &modified}, func() error { each(part, modified); return nil })
	})
	return err
}

// Contents calls each with the content of each version, and its place among them.
func (q *Queries) Contents(ctx context.Context, tenant string, versions []int64, each func(at int, body []byte) error) error {
	_, err := read(ctx, q, tenant, func(v view) (any, error) {
		var at int
		var body []byte
		rows, _ := v.Query(ctx, `SELECT at - 1, (SELECT body FROM arrival WHERE sequence = wanted)
			FROM unnest($1::bigint[]) WITH ORDINALITY AS versions (wanted, at)`, versions)
		return pgx.ForEachRow(rows, []any{&at, &body}, func() error { return each(at, body) })
	})
	return err
}

// KnownVersions returns, for each of the ids that has arrived, the sequence of each of its versions by its digest.
//
// It does not wait at the fence, which would make each chunk of an ingest wait for the one before.
// No version is ever taken back, so an answer that is behind costs only a copy of an object.
func (q *Queries) KnownVersions(ctx context.Context, tenant string, ids []string) (map[string]map[[16]byte]int64, error) {
	known := map[string]map[[16]byte]int64{}
	var (
		at       int
		digest   [16]byte
		sequence int64
	)
	rows, _ := q.pool.Query(ctx, `SELECT at - 1, digest, sequence FROM unnest($1::uuid[]) WITH ORDINALITY AS keys (wanted, at),
		LATERAL (SELECT digest, sequence FROM arrival WHERE key = wanted AND digest IS NOT NULL OFFSET 0) versions`, rowkey.All(tenant, ids))
	_, err := pgx.ForEachRow(rows, []any{&at, &digest, &sequence}, func() error {
		if known[ids[at]] == nil {
			known[ids[at]] = map[[16]byte]int64{}
		}
		known[ids[at]][digest] = sequence
		return nil
	})
	return known, asFault(err)
}

// Displaced reports whether an ingest is retracted, an edition has since withdrawn one of its objects,
// or one of its versions would become current by coming again.
func (q *Queries) Displaced(ctx context.Context, tenant, ingestID string) (bool, error) {
	return read(ctx, q, tenant, func(v view) (displaced bool, err error) {
		err = v.QueryRow(ctx, `SELECT EXISTS (SELECT FROM ingest WHERE id = $1 AND retracted) OR EXISTS (
			SELECT FROM ingest i JOIN ingest later ON later.source = i.source AND later.edition JOIN withdrawal w ON w.ingest = later.id
			WHERE i.id = $1 AND w.sequence > i.sequence AND w.part IS NULL
			  AND EXISTS (SELECT FROM arrival WHERE key = w.key AND ingest IS NOT DISTINCT FROM i.id OFFSET 0)) OR EXISTS (
			SELECT FROM arrival a, LATERAL (SELECT version, modified FROM object WHERE key = a.key OFFSET 0) o
			WHERE a.ingest = $1 AND a.version <> o.version
			  AND (SELECT coalesce(own_modified, '') = '' OR own_modified >= o.modified FROM arrival WHERE sequence = a.version)
			  AND NOT EXISTS (SELECT FROM arrival WHERE key = a.key AND version = o.version AND ingest IS NOT DISTINCT FROM a.ingest
			                  AND index > a.index OFFSET 0))`, ingestID).Scan(&displaced)
		return displaced, err
	})
}
