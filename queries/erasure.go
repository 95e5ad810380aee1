package queries

import (
	"context"
	"time"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/platform/fault"
)

// erasureColumns select, of the batches b in a group, the fields of [erasable].
const erasureColumns = `array_agg(DISTINCT b.id::text), array_remove(array_agg(DISTINCT n.hash), NULL),
	array_agg(DISTINCT b.request) || coalesce(array_agg(DISTINCT n.sequence) FILTER (WHERE n.sequence <> b.request), '{}')`

type erasable struct {
	BatchIDs, Hashes []string
	NamedBy          []int64
}

func (e erasable) event() events.ErasureMade {
	return events.ErasureMade{BatchIDs: e.BatchIDs, Hashes: e.Hashes, NamedBy: e.NamedBy}
}

const isMatching = `(SELECT status IN ('pending', 'running') FROM job WHERE id = b.job)`

// BatchErasure returns what erases a batch of logs. It refuses one that is unknown, is being matched or is erased.
func (q *Queries) BatchErasure(ctx context.Context, tenant, batchID string) (events.ErasureMade, error) {
	return read(ctx, q, tenant, func(v view) (none events.ErasureMade, _ error) {
		found, err := one[struct {
			Erased, Matching bool
			erasable
		}](ctx, v, "batch", `SELECT b.erased, `+isMatching+`, `+erasureColumns+` FROM log_batch b LEFT JOIN named_blob n ON n.batch = b.id
			WHERE b.id = $1 AND b.tenant = $2 GROUP BY b.erased, b.job`, batchID, tenant)
		switch {
		case err != nil:
			return none, err
		case found.Erased:
			return none, fault.Conflict("the batch is already erased")
		case found.Matching:
			return none, fault.Conflict("the batch is still being matched; wait for its job, or cancel that")
		}
		return found.event(), nil
	})
}

// ExpiredBatches returns, by tenant, what erases some of the matched batches that are not kept, or came before a time.
// Each fits one event: 200 batches, and no more once they have 2,000 blobs.
func (q *Queries) ExpiredBatches(ctx context.Context, before time.Time) (map[string]events.ErasureMade, error) {
	return read(ctx, q, anyTenant, func(v view) (map[string]events.ErasureMade, error) {
		rows, err := all[struct {
			Tenant string
			erasable
		}](ctx, v, `
			WITH due AS (
				SELECT id, tenant, request, (SELECT count(*) FROM named_blob WHERE batch = b.id) AS blobs FROM log_batch b
				WHERE NOT erased AND (NOT kept OR (kept AND time < $1)) AND NOT `+isMatching+` LIMIT 200
			)
			SELECT b.tenant, `+erasureColumns+`
			FROM (SELECT *, sum(blobs) OVER (ORDER BY request) - blobs AS earlier FROM due) b LEFT JOIN named_blob n ON n.batch = b.id
			WHERE b.earlier < 2000 GROUP BY b.tenant`, before)
		expired := map[string]events.ErasureMade{}
		for _, row := range rows {
			expired[row.Tenant] = row.event()
		}
		return expired, err
	})
}

// IsNamed reports whether an event that no erasure covers names a blob, in any tenant.
func (q *Queries) IsNamed(ctx context.Context, hash string) (bool, error) {
	return read(ctx, q, anyTenant, func(v view) (named bool, err error) {
		err = v.QueryRow(ctx, `SELECT EXISTS (SELECT FROM named_blob WHERE hash = $1)`, hash).Scan(&named)
		return named, err
	})
}

// AwaitErasure waits until the job of an erasure has ended, and returns its error if it failed.
func (q *Queries) AwaitErasure(ctx context.Context, tenant, jobID string) (failure *string, _ error) {
	return awaitJob(ctx, q, func(ctx context.Context) (*string, bool, error) {
		job, err := read(ctx, q, tenant, func(v view) (Job, error) {
			return one[Job](ctx, v, "job", `SELECT `+jobColumns+` FROM job WHERE id = $1 AND tenant = $2`, jobID, tenant)
		})
		return job.Error, job.Status != "pending" && job.Status != "running", err
	})
}
