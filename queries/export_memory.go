package queries

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/custody/custody/internal/casework/dossier"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/platform/limiter"
)

const (
	// itemBytes is about what an item of a dossier takes beside its body.
	itemBytes = 512
	// proofBytes is about what the proof of an event in an extract takes.
	proofBytes = 1024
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

// dossierSize counts the bytes of a dossier as it is read.
type dossierSize struct{ bytes, most input.Size }

var errOutgrown = errors.New("the dossier has outgrown the room that was taken for it")

func (s *dossierSize) add(bytes int) error {
	if s.bytes += input.Size(bytes); s.bytes > s.most {
		return errOutgrown
	}
	return nil
}

// readDossier takes room for the objects and notes. The authors and markings that they name show only as they are read,
// so if those are large it starts again with all the room of a tenant. It holds no connection while it waits.
func (q *Queries) readDossier(ctx context.Context, tenant, id string, allowed func(view) error) (dossier.Dossier, error) {
	if q.exports.room == nil {
		return q.dossierWithin(ctx, tenant, id, allowed, &dossierSize{most: math.MaxInt64})
	}
	filed, err := q.weighFiled(ctx, tenant, id, allowed)
	if err != nil {
		return dossier.Dossier{}, err
	} else if filed > q.exports.limit {
		return dossier.Dossier{}, q.exports.refusal()
	}
	for _, room := range []input.Size{filed, q.exports.limit} {
		var memory limiter.Permit
		if room > smallExport {
			if memory, err = q.exports.room.Acquire(ctx, tenant, int64(room)); err != nil {
				return dossier.Dossier{}, err
			}
		}
		size := dossierSize{bytes: filed, most: min(room+smallExport, q.exports.limit)}
		d, err := q.dossierWithin(ctx, tenant, id, allowed, &size)
		if err == nil {
			memory.Shrink(int64(size.bytes))
			d.Memory = &memory
			return d, nil
		}
		memory.Release()
		if !errors.Is(err, errOutgrown) {
			return dossier.Dossier{}, err
		}
	}
	return dossier.Dossier{}, q.exports.refusal()
}

func (m exportMemory) refusal() error {
	return fault.Invalid("the investigation would take more memory than the limit of %s (--max-export-memory)", m.limit)
}

// weighFiled returns the size of an investigation's objects and notes, without reading them.
func (q *Queries) weighFiled(ctx context.Context, tenant, id string, allowed func(view) error) (input.Size, error) {
	return read(ctx, q, tenant, func(v view) (input.Size, error) {
		if err := allowed(v); err != nil {
			return 0, err
		}
		n, err := count(ctx, v, `SELECT (
			(SELECT coalesce(sum($2 + (SELECT octet_length(body) FROM arrival WHERE sequence = o.version)), 0)
			 FROM evidence e CROSS JOIN LATERAL (SELECT version FROM object WHERE key = e.key LIMIT 1) o WHERE e.investigation = $1) +
			(SELECT coalesce(sum(octet_length(content)), 0) FROM note WHERE investigation = $1))::bigint`, id, itemBytes)
		return input.Size(n), err
	})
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
