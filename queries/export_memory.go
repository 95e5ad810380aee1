package queries

import (
	"context"
	"time"

	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/platform/limiter"
)

const (
	// itemBytes is about what an item of a dossier takes beside its body.
	itemBytes = 512
	// smallExport is the most that needs no room, so that large ones never hold up ordinary ones.
	smallExport = 4 << 20
)

// exportMemory bounds the dossiers and extracts that are in memory at once. The zero value bounds nothing.
type exportMemory struct {
	limit input.Size
	room  *limiter.PerTenant
}

// LimitExports makes a dossier or an extract wait while others that have not been released hold too many bytes,
// and refuses a dossier that is too large by itself. It must be called before the first query.
func (q *Queries) LimitExports(limit input.Size, maxWait time.Duration) {
	q.exports = exportMemory{
		limit: limit,
		room:  limiter.NewPerTenant(int64(limit), maxWait, limit.String()+" of exports", "--max-export-memory"),
	}
}

// reserveDossier weighs an investigation without reading it, and holds no connection while it waits for room.
func (q *Queries) reserveDossier(ctx context.Context, tenant, id string, allowed func(view) error) (limiter.Permit, error) {
	if q.exports.room == nil {
		return limiter.Permit{}, nil
	}
	size, err := read(ctx, q, tenant, func(v view) (input.Size, error) {
		if err := allowed(v); err != nil {
			return 0, err
		}
		n, err := count(ctx, v, `SELECT (
			(SELECT coalesce(sum($2 + (SELECT octet_length(body) FROM arrival WHERE sequence = o.version)), 0)
			 FROM evidence e CROSS JOIN LATERAL (SELECT version FROM object WHERE key = e.key LIMIT 1) o WHERE e.investigation = $1) +
			(SELECT coalesce(sum(octet_length(content)), 0) FROM note WHERE investigation = $1))::bigint`, id, itemBytes)
		return input.Size(n), err
	})
	switch {
	case err != nil:
		return limiter.Permit{}, err
	case size > q.exports.limit:
		return limiter.Permit{}, fault.Invalid("the investigation would take %d MiB of memory, and the limit is %s (--max-export-memory)",
			(size+input.MiB-1)/input.MiB, q.exports.limit)
	case size <= smallExport:
		return limiter.Permit{}, nil
	}
	return q.exports.room.Acquire(ctx, tenant, int64(size))
}

// count adds an event's bytes. An extract's size shows only as it is read, so one that is no longer small takes room for the largest,
// stored and decoded. It takes that at once: two that each held a part could wait for each other.
func (x *extraction) count(ctx context.Context, bytes int) (err error) {
	before := x.bytes
	x.bytes += bytes
	switch {
	case len(x.taken) > extractEvents || x.bytes > extractBytes:
		return errExtractTooLarge()
	case before <= smallExport && x.bytes > smallExport && x.q.exports.room != nil:
		x.memory, err = x.q.exports.room.Acquire(ctx, x.tenant, 2*extractBytes)
	}
	return err
}
