package queries

import (
	"context"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/custody/custody/events/eventlog"
)

const (
	keptPrincipals = 4096
	// keptFor is for the one change that has no event: a rebuild that applies what had been parked.
	keptFor = 2 * time.Second
)

// principals spares a request the query for its caller. It is exact: an answer is
// used again only behind the fence, and only if no user, token or key has changed since.
type principals = lru.Cache[string, keptRow]

type keptRow struct {
	row      any
	sequence int64
	read     time.Time
}

func newPrincipals() *principals {
	cache, _ := lru.New[string, keptRow](keptPrincipals) // fails only for a size below 1
	return cache
}

// readPrincipal is [read] of [one], for a row that only access events change.
func readPrincipal[T any](ctx context.Context, q *Queries, noun, sql, id string) (row T, err error) {
	err = q.fenced(ctx, func(head eventlog.Position) (err error) {
		kept, ok := q.principals.Get(noun + id)
		if ok && kept.sequence >= q.progress.AccessChanged() && time.Since(kept.read) < keptFor {
			row = kept.row.(T)
			return nil
		}
		return q.present(ctx, head, anyTenant, func(v view) error {
			if row, err = one[T](ctx, v, noun, sql, id); err == nil {
				q.principals.Add(noun+id, keptRow{row, v.sequence, time.Now()})
			}
			return err
		})
	})
	return row, err
}
