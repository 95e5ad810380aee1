package queries

import (
	"context"
	"fmt"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/value"
)

// cachedAllowlists is how many are kept parsed. One may hold a million values.
const cachedAllowlists = 8

// AllowlistEntry is some values that were allowed together. A list gives only the first of its Count.
type AllowlistEntry struct {
	ID, Reason     string
	Values         []string
	Count, Skipped int
	CreatedBy      auth.Actor
	CreatedAt      time.Time
	ExpiresAt      *time.Time
	Blob           string
}

const allowlistColumns = `id::text, reason, listed, count, skipped, created_by, created_at, expires_at, blob`

// AllowlistEntries lists a tenant's, newest first.
func (q *Queries) AllowlistEntries(ctx context.Context, tenant string, p Paging) (Page[AllowlistEntry], error) {
	var f filter
	f.and("tenant = ?", tenant)
	return read(ctx, q, tenant, func(v view) (Page[AllowlistEntry], error) {
		return list[AllowlistEntry](ctx, v, allowlistColumns, "allowlist", f, "sequence DESC", p)
	})
}

// AllowlistEntry returns one, with all its values if whole is set.
func (q *Queries) AllowlistEntry(ctx context.Context, tenant, id string, whole bool) (AllowlistEntry, error) {
	entry, err := read(ctx, q, tenant, func(v view) (AllowlistEntry, error) {
		return one[AllowlistEntry](ctx, v, "entry of the allowlist",
			`SELECT `+allowlistColumns+` FROM allowlist WHERE id = $1 AND tenant = $2`, id, tenant)
	})
	if err == nil && whole {
		entry.Values, err = q.allowedTexts(ctx, entry)
	}
	return entry, err
}

func (q *Queries) allowedTexts(ctx context.Context, entry AllowlistEntry) ([]string, error) {
	if entry.Blob == "" {
		return entry.Values, nil
	}
	lines, err := q.blobs.Get(ctx, entry.Blob)
	if err != nil {
		return nil, fmt.Errorf("read the values of the allowlist's entry %s: %w", entry.ID, err)
	}
	return strings.Split(string(lines), "\n"), nil
}

type allowlists = lru.Cache[string, *value.Allowlist]

func newAllowlists() *allowlists {
	cache, _ := lru.New[string, *value.Allowlist](cachedAllowlists) // fails only for a size below 1
	return cache
}

// allowlist returns the entries that are in force. An entry never changes, so their ids say whether a parsed list still holds.
func (q *Queries) allowlist(ctx context.Context, v view, tenant string) (*value.Allowlist, error) {
	const inForce = ` FROM allowlist WHERE tenant = $1 AND (expires_at IS NULL OR expires_at > $2)`
	now := Now(ctx)
	var identity string
	err := v.QueryRow(ctx, `SELECT coalesce(sha256(string_agg(uuid_send(id), '' ORDER BY sequence))::text, '')`+inForce, tenant, now).Scan(&identity)
	if kept, ok := q.allowlists.Get(identity); ok || err != nil || identity == "" {
		return kept, err
	}
	entries, err := all[AllowlistEntry](ctx, v, `SELECT `+allowlistColumns+inForce, tenant, now)
	if err != nil {
		return nil, err
	}
	var values []value.Value
	for _, entry := range entries {
		texts, err := q.allowedTexts(ctx, entry)
		if err != nil {
			return nil, err
		}
		for _, text := range texts {
			values = append(values, value.Parse(text))
		}
	}
	parsed := value.NewAllowlist(values)
	q.allowlists.Add(identity, parsed)
	return parsed, nil
}
