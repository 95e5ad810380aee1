package queries

import (
	"context"
	"time"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/platform/fault"
)

// analysesAtOnce keeps an erasure inside one append: an analysis names at most five blobs, in four events.
const analysesAtOnce = 1500

// treesErasure returns what erases the analyses that meet a condition, and all that they hold: first those, then the oldest.
// It leaves out each that is erased and names no blob any more, so it is empty when nothing is left to do.
func (v view) treesErasure(ctx context.Context, tenant, condition string, args ...any) (e events.ErasureMade, err error) {
	err = v.QueryRow(ctx, `
		WITH RECURSIVE top AS (
			SELECT id FROM analysis WHERE tenant = $1 AND (`+condition+`)
		), tree AS (
			SELECT id FROM top
			UNION SELECT held.id FROM tree, LATERAL (SELECT id FROM analysis WHERE parent = tree.id OR upload = tree.id OFFSET 0) held
		), due AS (
			SELECT a.id, a.sequence, a.id NOT IN (SELECT id FROM top) AS held
			FROM tree, LATERAL (SELECT id, sequence, erasure FROM analysis WHERE id = tree.id OFFSET 0) a
			WHERE a.erasure IS NULL OR EXISTS (SELECT FROM named_blob WHERE analysis = a.id OFFSET 0)
			ORDER BY held, a.sequence LIMIT $2
		)
		SELECT (SELECT array_agg(id::text ORDER BY held, sequence) FROM due), array_agg(DISTINCT n.hash), array_agg(DISTINCT n.sequence)
		FROM due, LATERAL (SELECT hash, sequence FROM named_blob WHERE analysis = due.id OFFSET 0) n`,
		append([]any{tenant, analysesAtOnce}, args...)...).Scan(&e.AnalysisIDs, &e.Hashes, &e.NamedBy)
	return e, err
}

// SampleErasure returns what erases all of a tenant's analyses of the same bytes as one, with all that they hold,
// or as much of that as fits one event. It refuses an analysis that is unknown or erased.
func (q *Queries) SampleErasure(ctx context.Context, tenant, analysisID string) (events.ErasureMade, error) {
	return read(ctx, q, tenant, func(v view) (none events.ErasureMade, _ error) {
		found, err := one[struct {
			SHA256 string
			Erased bool
		}](ctx, v, "analysis", `SELECT sha256, erasure IS NOT NULL FROM analysis WHERE id = $1 AND tenant = $2`, analysisID, tenant)
		if err != nil {
			return none, err
		} else if found.Erased {
			return none, fault.Conflict("the analysis is already erased")
		}
		erasure, err := v.treesErasure(ctx, tenant, `sha256 = $3`, found.SHA256)
		erasure.SHA256 = found.SHA256
		return erasure, err
	})
}

// RestOfErasure returns what an erasure of analyses should cover and does not: what did not fit it, and what
// running jobs have added since. An upload of the same bytes that came after the erasure is no part of it.
func (q *Queries) RestOfErasure(ctx context.Context, tenant string, e events.ErasureMade) (events.ErasureMade, error) {
	return read(ctx, q, tenant, func(v view) (events.ErasureMade, error) {
		return v.treesErasure(ctx, tenant,
			`id = ANY ($3) OR (sha256 = $4 AND sequence < (SELECT max(erased_sequence) FROM analysis WHERE id = ANY ($3)))`,
			e.AnalysisIDs, e.SHA256)
	})
}

// ExpiredSamples returns, by tenant, what erases some of the uploads that came before a time, with all that they hold.
// It spares an upload while it, or a file in it, is queued or running.
func (q *Queries) ExpiredSamples(ctx context.Context, before time.Time) (map[string]events.ErasureMade, error) {
	return read(ctx, q, anyTenant, func(v view) (map[string]events.ErasureMade, error) {
		uploads, err := all[struct {
			Tenant string
			IDs    []string
		}](ctx, v, `SELECT tenant, array_agg(id::text) FROM (
				SELECT id, tenant FROM analysis a WHERE parent IS NULL AND erasure IS NULL AND submitted_at < $1 AND NOT EXISTS (
					SELECT FROM analysis WHERE (id = a.id OR upload = a.id) AND status IN ('queued', 'running') OFFSET 0)
				ORDER BY submitted_at LIMIT 200
			) due GROUP BY tenant`, before)
		if err != nil {
			return nil, err
		}
		expired := map[string]events.ErasureMade{}
		for _, due := range uploads {
			if expired[due.Tenant], err = v.treesErasure(ctx, due.Tenant, `id = ANY ($3)`, due.IDs); err != nil {
				return nil, err
			}
		}
		return expired, nil
	})
}

// RunningAnalysisJobs returns the jobs of some analyses that a worker has begun and not ended.
func (q *Queries) RunningAnalysisJobs(ctx context.Context, analysisIDs []string) ([]string, error) {
	return read(ctx, q, anyTenant, func(v view) ([]string, error) {
		return column[string](ctx, v, `SELECT j.id::text FROM analysis a JOIN job j ON j.id = a.job
			WHERE a.id = ANY ($1) AND j.status = 'running'`, analysisIDs)
	})
}

// ErasedAnalyses returns which of some analyses are erased today, even under [AsOf]: their bytes have no past.
func (q *Queries) ErasedAnalyses(ctx context.Context, ids ...string) ([]string, error) {
	// A long upload must see an erasure that came after its request began.
	ctx = Arrived(context.WithValue(ctx, momentKey{}, nil))
	return read(ctx, q, anyTenant, func(v view) ([]string, error) {
		return column[string](ctx, v, `SELECT id::text FROM analysis WHERE id = ANY ($1) AND erasure IS NOT NULL`, ids)
	})
}

// OverPack says, before the first query, that the blobs are those of a verified pack.
// Findings that it lacks were then erased, even if the replay stops short of that event.
func (q *Queries) OverPack() { q.overPack = true }
