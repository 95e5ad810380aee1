package queries

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/detection/queue"
	"github.com/custody/custody/internal/storage/rowkey"
)

// AlertQueue returns the part of a tenant's alerts that a decision rests on, and the revision of their stream that it is at.
func (q *Queries) AlertQueue(ctx context.Context, tenant string, part queue.Part) (queue.State, error) {
	subjects := []rowkey.Key{queue.Subject{}.Key(tenant)}
	matches := make([]rowkey.Key, len(part.Matches))
	for i, match := range part.Matches {
		subjects, matches[i] = append(subjects, match.Subject.Key(tenant)), match.Key(tenant)
	}
	return read(ctx, q, tenant, func(v view) (queue.State, error) {
		state := queue.State{Counted: map[queue.Match]string{}}
		var batch pgx.Batch
		batch.Queue(`SELECT coalesce((SELECT revision + count - 1 FROM append WHERE stream = $1 ORDER BY first DESC LIMIT 1), -1),
			(SELECT count(*) FROM raised_alert WHERE tenant = $2 AND opened_at > $3 AND kind <> $4)`,
			events.AlertsStream(tenant), tenant, part.Since, events.AlertOfOverflow,
		).QueryRow(func(row pgx.Row) error { return row.Scan(&state.Revision, &state.Opened) })

		batch.Queue(`
			WITH named AS (SELECT id, subject FROM raised_alert WHERE id`+withIDs+` AND tenant = $2)
			SELECT coalesce(value, ''), coalesce(rule::text, ''), coalesce(sample, ''), id::text, status, coalesce(resolution, ''),
			       coalesce(assignee::text, ''), revision, (SELECT count(*) FROM alert_example WHERE alert = found.id)
			FROM (
				SELECT id FROM named UNION
				SELECT a.id FROM unnest($3::uuid[] || ARRAY(SELECT subject FROM named)) AS asked (subject),
					LATERAL (SELECT id FROM raised_alert a WHERE a.subject = asked.subject AND `+alertIsOpen+` OFFSET 0) a
			) ids (wanted), LATERAL (SELECT * FROM raised_alert WHERE id = ids.wanted OFFSET 0) found`, part.AlertIDs, tenant, subjects,
		).Query(func(rows pgx.Rows) (err error) {
			state.Alerts, err = pgx.CollectRows(rows, pgx.RowToStructByPos[queue.Alert])
			return err
		})

		batch.Queue(`SELECT asked.n, m.alert::text FROM unnest($1::uuid[]) WITH ORDINALITY AS asked (key, n),
			LATERAL (SELECT alert FROM alert_match WHERE key = asked.key OFFSET 0) m`, matches,
		).Query(func(rows pgx.Rows) error {
			var n int
			var alertID string
			_, err := pgx.ForEachRow(rows, []any{&n, &alertID}, func() error {
				state.Counted[part.Matches[n-1]] = alertID
				return nil
			})
			return err
		})
		err := v.SendBatch(ctx, &batch).Close()
		return state, err
	})
}

// AlertEvidence returns what investigating an alert files.
func (q *Queries) AlertEvidence(ctx context.Context, tenant, id string) (queue.Evidence, error) {
	return read(ctx, q, tenant, func(v view) (queue.Evidence, error) {
		return one[queue.Evidence](ctx, v, "alert", `
			SELECT coalesce(value, ''), coalesce(rule::text, ''), coalesce(sample, ''), id::text, title, coalesce(indicator_id, ''),
			       coalesce(rule_version, 0), count, first_seen, last_seen, opened_at, matched_at, tlp,
			       ARRAY(SELECT record FROM alert_example WHERE alert = a.id AND object_id IS NULL ORDER BY sequence, place),
			       ARRAY(SELECT object_id FROM alert_example WHERE alert = a.id AND object_id IS NOT NULL ORDER BY sequence, place),
			       coalesce(analysis::text, '')
			FROM raised_alert a WHERE id = $1 AND tenant = $2`, id, tenant)
	})
}
