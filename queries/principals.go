package queries

import (
	"context"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/custody/custody/events/eventlog"
)

const (
	cachedPrincipals = 4096
	// principalLifetime is for the one change that has no event: a rebuild that applies what had been parked.
	principalLifetime = 2 * time.Second
)

// principals spares a request the query for its caller. It is exact: an answer is used again only
// if the log, up to the head that the fence finds, holds no later change to a user, a token or a key.
type principals = lru.Cache[string, cachedPrincipal]

type cachedPrincipal struct {
	row      any
	position eventlog.Position
	read     time.Time
}

func newPrincipals() *principals {
	cache, _ := lru.New[string, cachedPrincipal](cachedPrincipals) // fails only for a size below 1
	return cache
}

// readPrincipal is [read] of [one], for a row that only access events change.
func readPrincipal[T any](ctx context.Context, q *Queries, noun, sql, id string) (row T, err error) {
	if kept, ok := q.principals.Get(noun + id); ok && time.Since(kept.read) < principalLifetime {
		if changed, err := q.accessChanged(ctx); err != nil {
			return row, err
		} else if kept.position.Compare(changed) >= 0 {
			return kept.row.(T), nil
		}
	}
	return read(ctx, q, anyTenant, func(v view) (T, error) {
		row, err := one[T](ctx, v, noun, sql, id)
		if err == nil {
			q.principals.Add(noun+id, cachedPrincipal{row, v.position, time.Now()})
		}
		return row, err
	})
}

func (q *Queries) accessChanged(ctx context.Context) (eventlog.Position, error) {
	wait, cancel := context.WithTimeout(ctx, fenceTimeout)
	defer cancel()
	head, err := q.fence.position(wait)
	if err != nil {
		return head, err
	}
	changed, err := q.progress.AccessChanged(wait, head)
	if err != nil {
		return changed, errBehind(err)
	}
	return changed, nil
}
