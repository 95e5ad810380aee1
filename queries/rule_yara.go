package queries

import (
	"context"
	"time"

	"github.com/custody/custody/internal/samples/analysis"
	"github.com/custody/custody/internal/samples/yara"
)

// RulesChangedAt returns the sequence at which a rule of the tenant last started or stopped work, or else 0.
func (q *Queries) RulesChangedAt(ctx context.Context, tenant string) (int64, error) {
	return read(ctx, q, tenant, func(v view) (sequence int64, err error) {
		err = v.QueryRow(ctx, `SELECT coalesce(max(coalesce(until, since)), 0) FROM rule_activation WHERE tenant = $1`,
			tenant).Scan(&sequence)
		return sequence, err
	})
}

// ActiveYARARules returns the versions that scan a tenant's new samples.
func (q *Queries) ActiveYARARules(ctx context.Context, tenant string) ([]yara.Rule, error) {
	return read(ctx, q, tenant, func(v view) ([]yara.Rule, error) {
		return all[yara.Rule](ctx, v, `SELECT rule::text, version, name, body FROM rule_activation JOIN rule_version USING (rule, version)
			WHERE tenant = $1 AND until IS NULL AND engine = 'yara' ORDER BY since`, tenant)
	})
}

// StoredSamples returns each content that a tenant submitted between two times, inclusive, with the newest
// of those analyses, in the order of submission. It leaves out what is erased.
func (q *Queries) StoredSamples(ctx context.Context, tenant string, since, until time.Time) ([]analysis.Stored, error) {
	return read(ctx, q, tenant, func(v view) ([]analysis.Stored, error) {
		return all[analysis.Stored](ctx, v, `SELECT id::text, sha256, name, size FROM (
				SELECT DISTINCT ON (sha256 COLLATE "C") id, sha256, name, size, sequence FROM analysis
				WHERE tenant = $1 AND submitted_at BETWEEN $2 AND $3 AND erasure IS NULL ORDER BY sha256 COLLATE "C", sequence DESC
			) newest ORDER BY sequence`, tenant, since, until)
	})
}
