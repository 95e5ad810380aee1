package queries

import (
	"context"
	"time"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
)

// Retraction is one as it stands.
type Retraction struct {
	ID, Reason string
	// One of SourceID and IngestID is set. SourceName is also that of an ingest's source.
	SourceID, IngestID, SourceName *string
	events.RetractionImpact
	CreatedAt time.Time
	CreatedBy auth.Actor
	UndoneAt  *time.Time
	UndoneBy  *auth.Actor
	// Status is applying, applied, undoing, undone or failed. It, Progress and Error are those of its newest job.
	Status   string
	Progress float64
	Error    *string
}

const (
	retractionColumns = `r.id, r.reason, r.source, r.ingest,
		(SELECT name FROM source WHERE id = coalesce(r.source, (SELECT source FROM ingest WHERE id = r.ingest))),
		r.objects, r.objects_retracted, r.objects_reverted, r.values_lost, r.values_regained, r.time, r.made_by, r.undone_at, r.undone_by,
		CASE WHEN j.status IN ('pending', 'running') THEN CASE WHEN r.undone_at IS NULL THEN 'applying' ELSE 'undoing' END
		     WHEN j.status = 'success' THEN CASE WHEN r.undone_at IS NULL THEN 'applied' ELSE 'undone' END ELSE 'failed' END,
		j.progress, j.error`
	retractionsWithJob = `retraction r JOIN job j ON j.id = r.job`
)

// Retractions lists those of a tenant that stand, or else those that are undone, newest first. One stands until its undoing is complete.
func (q *Queries) Retractions(ctx context.Context, tenant string, undone bool, p Paging) (Page[Retraction], error) {
	var f filter
	f.and("r.tenant = ? AND (r.undone_at IS NOT NULL AND j.status = 'success') = ?", tenant, undone)
	return read(ctx, q, tenant, func(v view) (Page[Retraction], error) {
		return list[Retraction](ctx, v, retractionColumns, retractionsWithJob, f, "r.sequence DESC", p)
	})
}

// Retraction returns one of the caller's tenant and, unless it is undone, what relies on its ingests.
func (q *Queries) Retraction(ctx context.Context, by auth.Principal, id string) (r Retraction, relied Reliance, err error) {
	relied, err = read(ctx, q, by.Tenant, func(v view) (none Reliance, err error) {
		if r, err = v.retraction(ctx, by.Tenant, id); err != nil || r.UndoneAt != nil {
			return none, err
		}
		return q.reliance(ctx, v, by, retractionScope{by.Tenant, r.SourceID, r.IngestID, &r.ID})
	})
	return r, relied, err
}

func (v view) retraction(ctx context.Context, tenant, id string) (Retraction, error) {
	return one[Retraction](ctx, v, "retraction",
		`SELECT `+retractionColumns+` FROM `+retractionsWithJob+` WHERE r.id = $1 AND r.tenant = $2`, id, tenant)
}

// AwaitRetraction returns one once its newest job has ended.
func (q *Queries) AwaitRetraction(ctx context.Context, tenant, id string) (Retraction, error) {
	return awaitJob(ctx, q, func(ctx context.Context) (Retraction, bool, error) {
		r, err := read(ctx, q, tenant, func(v view) (Retraction, error) { return v.retraction(ctx, tenant, id) })
		return r, r.Status != "applying" && r.Status != "undoing", err
	})
}

// RetractionSteps divides what a retraction's ingests brought and withdrew after a sequence into the steps of its job,
// in order. Each is small enough that the reads which wait for it do not stall.
func (q *Queries) RetractionSteps(ctx context.Context, retractionID string, after int64) ([]events.RetractionApplied, error) {
	const objects, width = 500, 4096
	return read(ctx, q, anyTenant, func(v view) ([]events.RetractionApplied, error) {
		return all[events.RetractionApplied](ctx, v, `
			SELECT $1::uuid, min(sequence), max(sequence) FROM (
				SELECT sequence, sum(n) OVER (ORDER BY sequence)::bigint AS reached
				FROM retraction_ingest r, LATERAL (
					SELECT sequence, 1 AS n FROM arrival WHERE ingest = r.ingest AND version IS NOT NULL
					UNION ALL SELECT sequence, count(*) FROM withdrawal WHERE ingest = r.ingest GROUP BY 1 OFFSET 0
				) touched WHERE r.retraction = $1 AND sequence > $2
			) counted GROUP BY (reached - 1) / $3, sequence / $4 ORDER BY 2`, retractionID, after, objects, width)
	})
}
