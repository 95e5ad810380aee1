package queries

import (
	"context"
	"time"

	"github.com/custody/custody/events"
)

// SourceHealth is how a source's polls have gone.
type SourceHealth struct {
	ID, Name, Kind                        string
	Enabled, Retracted                    bool
	LastPollAt, LastSuccessAt, NextPollAt *time.Time
	LastError                             *string
	Failures                              int
}

// SourceSettings are what was set of a source, but for its credential.
type SourceSettings struct {
	URL, TLP, Reliability, Column    *string
	IntervalMinutes, ExpireAfterDays *int
	HasCredential                    bool
	CreatedAt                        time.Time
	Revision                         int64
}

// Source is a place that intelligence comes from.
type Source struct {
	SourceHealth
	SourceSettings
	Worth Worth `db:"-"`
	// Alerts counts those of its values.
	Alerts int `db:"-"`
}

const (
	sourceRetracted = `EXISTS (SELECT FROM retraction r WHERE r.tenant = s.tenant AND r.source = s.id AND r.undone_at IS NULL OFFSET 0)`
	healthColumns   = `id::text, name, kind, enabled, ` + sourceRetracted + `, last_poll_at, last_success_at,
		CASE WHEN NOT ` + sourceRetracted + ` THEN next_poll_at END, last_error, failures`
	sourceColumns = healthColumns + `, nullif(url, ''), nullif(tlp, ''), nullif(reliability, ''), nullif(value_column, ''),
		interval_minutes, expire_after_days, has_credential, created_at, revision`
)

// Sources lists a tenant's, newest first.
func (q *Queries) Sources(ctx context.Context, tenant string, p Paging) (Page[Source], error) {
	var f filter
	f.and("tenant = ? AND NOT deleted", tenant)
	return read(ctx, q, tenant, func(v view) (Page[Source], error) {
		page, err := list[Source](ctx, v, sourceColumns, "source s", f, "sequence DESC", p)
		if err != nil {
			return page, err
		}
		return page, q.weigh(ctx, v, tenant, page.Items)
	})
}

// Source returns one of a tenant's.
func (q *Queries) Source(ctx context.Context, tenant, id string) (Source, error) {
	return read(ctx, q, tenant, func(v view) (Source, error) {
		s, err := v.liveSource(ctx, tenant, id)
		if err != nil {
			return s, err
		}
		weighed := []Source{s}
		err = q.weigh(ctx, v, tenant, weighed)
		return weighed[0], err
	})
}

func (v view) liveSource(ctx context.Context, tenant, id string) (Source, error) {
	return one[Source](ctx, v, "source", `SELECT `+sourceColumns+` FROM source s WHERE id = $1 AND tenant = $2 AND NOT deleted`, id, tenant)
}

// weigh finds the worth of sources. That reads all of a tenant's values, so it is spared where they have brought nothing.
func (q *Queries) weigh(ctx context.Context, v view, tenant string, sources []Source) error {
	ids := make([]string, len(sources))
	for i, s := range sources {
		ids[i] = s.ID
	}
	if n, err := count(ctx, v, `SELECT count(*) FROM (SELECT FROM ingest WHERE source`+withIDs+` LIMIT 1) i`, ids); err != nil || n == 0 {
		return err
	}
	alerts, err := v.alertsBySource(ctx, tenant)
	if err != nil {
		return err
	}
	worth, err := q.worth(ctx, v, tenant)
	for i, s := range sources {
		sources[i].Worth, sources[i].Alerts = worth[s.ID], alerts[s.ID]
	}
	return err
}

// sourcesByNeed puts those that fail first.
func (v view) sourcesByNeed(ctx context.Context, tenant string) ([]SourceHealth, error) {
	return all[SourceHealth](ctx, v, `SELECT `+healthColumns+` FROM source s WHERE tenant = $1 AND NOT deleted
		ORDER BY enabled AND failures > 0 DESC, sequence DESC LIMIT $2`, tenant, overviewItems)
}

// SourceIsRetracted reports whether a retraction stands against a source.
func (q *Queries) SourceIsRetracted(ctx context.Context, tenant, id string) (bool, error) {
	return read(ctx, q, tenant, func(v view) (bool, error) {
		n, err := count(ctx, v, `SELECT count(*) FROM source s WHERE id = $1 AND tenant = $2 AND `+sourceRetracted, id, tenant)
		return n > 0, err
	})
}

// SourceIsOutOfStep reports whether the retraction of one of a source's ingests was undone after its last successful poll.
// It is false while another stands, which a fetch of the same file could take back.
func (q *Queries) SourceIsOutOfStep(ctx context.Context, tenant, id string) (bool, error) {
	return read(ctx, q, tenant, func(v view) (bool, error) {
		n, err := count(ctx, v, `SELECT count(*) FROM source s WHERE id = $1 AND tenant = $2 AND (
			SELECT every(r.undone_at IS NOT NULL) AND max(r.undone_at) > s.last_success_at
			FROM retraction r JOIN ingest i ON i.id = r.ingest WHERE r.tenant = s.tenant AND i.source = s.id)`, id, tenant)
		return n > 0, err
	})
}

// DueSources returns the tenant of each source whose next poll is not after a time, by the source's id.
func (q *Queries) DueSources(ctx context.Context, now time.Time) (map[string]string, error) {
	return q.sourceTenants(ctx, `next_poll_at <= $1 AND NOT `+sourceRetracted, now)
}

// EnabledSources returns the tenant of each source that is enabled, by the source's id.
func (q *Queries) EnabledSources(ctx context.Context) (map[string]string, error) {
	return q.sourceTenants(ctx, `enabled`)
}

func (q *Queries) sourceTenants(ctx context.Context, condition string, args ...any) (map[string]string, error) {
	return read(ctx, q, anyTenant, func(v view) (tenants map[string]string, err error) {
		err = v.QueryRow(ctx, `SELECT json_object_agg(id, tenant) FROM source s WHERE `+condition, args...).Scan(&tenants)
		return tenants, err
	})
}

// SourceIngest is one body that a source brought.
type SourceIngest struct {
	ID, JobID          string
	Time               time.Time
	Status             string
	Error              *string
	Edition, Retracted bool
	events.Tally
	// These are nil unless the body was compared with what the source had brought before.
	Added, Changed, Unchanged, Withdrawn *int
}

// SourceIngests lists a source's, newest first.
func (q *Queries) SourceIngests(ctx context.Context, tenant, id string, p Paging) (Page[SourceIngest], error) {
	const columns = `i.id::text, i.job::text, i.time,
		CASE j.status WHEN 'success' THEN 'completed' WHEN 'pending' THEN 'running' ELSE j.status END, j.error,
		i.edition, i.retracted, i.filed, i.unfiled, i.rejected, (i.changes ->> 'added')::int,
		(i.changes ->> 'changed')::int, (i.changes ->> 'unchanged')::int, (i.changes ->> 'withdrawn')::int`
	var f filter
	f.and("i.source = ?", id)
	return read(ctx, q, tenant, func(v view) (page Page[SourceIngest], err error) {
		if _, err := v.liveSource(ctx, tenant, id); err != nil {
			return page, err
		}
		return list[SourceIngest](ctx, v, columns, "ingest i JOIN job j ON j.id = i.job", f, "i.sequence DESC", p)
	})
}
