package queries

import (
	"context"
	"time"
)

// SIEM is a cluster that sweeps ask, without its credential.
type SIEM struct {
	ID, Name, URL, Index, TimeField string
	HasCredential                   bool
	CreatedAt                       time.Time
}

const siemColumns = `id::text, name, url, index_pattern, time_field, has_credential, created_at`

// SIEMs lists a tenant's SIEMs, newest first.
func (q *Queries) SIEMs(ctx context.Context, tenant string, p Paging) (Page[SIEM], error) {
	var f filter
	f.and("tenant = ?", tenant)
	return read(ctx, q, tenant, func(v view) (Page[SIEM], error) {
		return list[SIEM](ctx, v, siemColumns, "siem", f, "sequence DESC", p)
	})
}

// SIEM returns one of a tenant's SIEMs.
func (q *Queries) SIEM(ctx context.Context, tenant, id string) (SIEM, error) {
	return read(ctx, q, tenant, func(v view) (SIEM, error) {
		return one[SIEM](ctx, v, "SIEM", `SELECT `+siemColumns+` FROM siem WHERE id = $1 AND tenant = $2`, id, tenant)
	})
}

// SIEMIDs returns the ids of a tenant's SIEMs, oldest first.
func (q *Queries) SIEMIDs(ctx context.Context, tenant string) ([]string, error) {
	return read(ctx, q, tenant, func(v view) (ids []string, err error) {
		err = v.QueryRow(ctx, `SELECT array_agg(id::text ORDER BY sequence) FROM siem WHERE tenant = $1`, tenant).Scan(&ids)
		return ids, err
	})
}
