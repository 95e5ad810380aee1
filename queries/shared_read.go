package queries

import (
	"context"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/storage/rowkey"
)

const (
	// groupSize is the most reads that share a round trip.
	groupSize = 32
	// groupPatience is how long a group waits for the one before it, which may be slow or stuck.
	groupPatience = 10 * time.Millisecond
)

// sharedQueue adds the statements of a point read of something small, for many keys at once. They fill found,
// which has a nil place for each key. Reads share a round trip only if they are equal, so r must hold all
// that the statements depend on but the key.
type sharedQueue[R comparable, T any] = func(r R, b pointBatch, keys []any, found []*T)

// forEachKey joins a subquery to the keys in $1, which are of an SQL type. It knows each as asked.key.
func forEachKey(keyType, subquery string) string {
	return `SELECT found.*, asked.n FROM unnest($1::` + keyType + `[]) WITH ORDINALITY AS asked (key, n), LATERAL (` + subquery + `) found`
}

// queueEach passes on each row of a [forEachKey] statement, with the place of its key.
func queueEach[T any](b pointBatch, sql string, args []any, use func(place int, row *T)) {
	b.queue(sql, args...).Query(func(rows pgx.Rows) error {
		numbered := &numberedRow{CollectableRow: rows}
		for rows.Next() {
			row, err := pgx.RowToAddrOfStructByPos[T](numbered)
			if err != nil {
				return err
			}
			use(int(numbered.n-1), row)
		}
		return nil
	})
}

// numberedRow keeps a row's last column from whoever scans it.
type numberedRow struct {
	pgx.CollectableRow
	n int64
}

func (r *numberedRow) Scan(into ...any) error { return r.CollectableRow.Scan(append(into, &r.n)...) }

func (r *numberedRow) RawValues() [][]byte {
	values := r.CollectableRow.RawValues()
	return values[:len(values)-1]
}

// keyOf returns the key of a row whose id is a UUID.
func keyOf(noun, id string) (rowkey.Key, error) {
	key, err := uuid.Parse(id)
	if err != nil {
		return key, fault.NotFound("no such %s", noun)
	}
	return key, nil
}

// readShared is [readPoint] with group commit for reads: a tenant's that arrive during one round trip share the next.
// A read that is alone waits for nothing.
func readShared[R comparable, T any](
	ctx context.Context, q *Queries, tenant, noun string, r R, queue sharedQueue[R, T], key any,
) (result T, err error) {
	err = q.withState(ctx, func(s state) error {
		g, place := q.groups.join(groupKind{tenant, r, s.searchPath, s.moment}, key,
			func(ctx context.Context, keys []any) (view, any, error) {
				found := make([]*T, len(keys))
				v, err := q.roundTrip(ctx, s, func(b pointBatch) { queue(r, b, keys, found) })
				return v, found, err
			})
		if err := q.groups.await(ctx, g); err != nil {
			return err
		}
		if err := g.view.checkReadable(tenant, s); err != nil {
			return err
		}
		found := g.found.([]*T)[place]
		if found == nil {
			return fault.NotFound("no such %s", noun)
		}
		result = *found
		return nil
	})
	return result, err
}

// groupKind is what the reads of a group have in common.
type groupKind struct {
	tenant     string
	read       any
	searchPath string
	moment     int64
}

// groups holds the newest group of each kind, until that is answered.
type groups struct {
	mu     sync.Mutex
	newest map[groupKind]*group
}

type group struct {
	// These change under the lock of groups. Once closed, it takes no more keys.
	keys    []any
	waiting int
	closed  bool

	cancel context.CancelFunc
	done   chan struct{}
	// These are set before done is closed.
	view  view
	found any
	err   error
}

type groupSender func(context.Context, []any) (v view, found any, err error)

// join adds a key to a group that has not been sent, and returns its place there.
func (all *groups) join(kind groupKind, key any, send groupSender) (*group, int) {
	all.mu.Lock()
	defer all.mu.Unlock()
	g := all.newest[kind]
	if g == nil || g.closed || len(g.keys) == groupSize {
		before := g
		// Others share it, so it must outlive the request that started it.
		ctx, cancel := context.WithCancel(context.Background())
		g = &group{cancel: cancel, done: make(chan struct{})}
		all.newest[kind] = g
		go all.run(ctx, kind, before, g, send)
	}
	g.keys = append(g.keys, key)
	g.waiting++
	return g, len(g.keys) - 1
}

func (all *groups) run(ctx context.Context, kind groupKind, before, g *group, send groupSender) {
	defer close(g.done)
	defer g.cancel()
	if before != nil {
		select {
		case <-before.done:
		case <-time.After(groupPatience):
		}
	}
	all.mu.Lock()
	g.closed = true
	all.mu.Unlock()

	g.view, g.found, g.err = send(ctx, g.keys)

	all.mu.Lock()
	defer all.mu.Unlock()
	if all.newest[kind] == g {
		delete(all.newest, kind)
	}
}

// await returns when the group is answered. The last caller to give up cancels it.
func (all *groups) await(ctx context.Context, g *group) error {
	select {
	case <-g.done:
		return g.err
	case <-ctx.Done():
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	if g.waiting--; g.waiting == 0 {
		g.closed = true
		g.cancel()
	}
	return ctx.Err()
}
