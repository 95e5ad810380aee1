package queries

import (
	"context"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/storage/rowkey"
)

// Preference returns the JSON that the caller last set under a key.
func (q *Queries) Preference(ctx context.Context, by auth.Principal, key string) ([]byte, error) {
	type row struct {
		Value []byte
		Blob  string
	}
	found, err := read(ctx, q, by.Tenant, func(v view) (row, error) {
		return one[row](ctx, v, "preference", `SELECT value, blob FROM preference WHERE account = $1 AND key = $2`, by.ID, rowkey.Of(by.Tenant, key))
	})
	if err != nil || found.Blob == "" {
		return found.Value, err
	}
	return q.blobs.Get(ctx, found.Blob)
}
