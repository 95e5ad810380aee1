package queries

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/detection/notice"
)

const (
	roundMessages  = 100
	summaryNotices = 10
)

// WaitingWebhooks returns the enabled webhooks of all tenants that have messages to deliver.
func (q *Queries) WaitingWebhooks(ctx context.Context) ([]notice.Waiting, error) {
	return read(ctx, q, anyTenant, func(v view) ([]notice.Waiting, error) {
		return all[notice.Waiting](ctx, v, `SELECT w.id::text, tenant, greatest(busy_until, due) FROM webhook w, LATERAL (
				SELECT min(next_attempt_at) AS due FROM webhook_delivery WHERE webhook = w.id AND next_attempt_at IS NOT NULL
			) d WHERE enabled AND due IS NOT NULL`)
	})
}

// WebhookBacklog returns what a round is claimed on. That of a webhook which has been deleted is empty.
func (q *Queries) WebhookBacklog(ctx context.Context, tenant, id string) (notice.Backlog, error) {
	return read(ctx, q, tenant, func(v view) (notice.Backlog, error) {
		b := notice.Backlog{Through: v.sequence}
		var claimed int64
		err := v.QueryRow(ctx, `SELECT coalesce(round_revision, $2), coalesce(busy_until, created_at), claimed_through
			FROM webhook WHERE id = $1`, id, eventlog.NoStream).Scan(&b.Revision, &b.BusyUntil, &claimed)
		if errors.Is(err, pgx.ErrNoRows) {
			return b, nil
		} else if err != nil {
			return b, err
		}
		b.Bursts, err = all[notice.Burst](ctx, v, `SELECT event, count(*), min(created_at), max(created_at) FROM webhook_delivery
			WHERE webhook = $1 AND sequence > $2 AND next_attempt_at IS NOT NULL GROUP BY event ORDER BY event`, id, claimed)
		return b, err
	})
}

// DueMessages returns the next that a round may send. New ones come first, so that no failing one holds them up.
func (q *Queries) DueMessages(ctx context.Context, tenant, id string, now time.Time) ([]notice.Due, error) {
	type row struct {
		ID              string
		Count, Attempts int
		Event           string
		Time            time.Time
		Data            map[string]any
		Title, TLP      *string
	}
	rows, err := read(ctx, q, tenant, func(v view) ([]row, error) {
		return all[row](ctx, v, `
			SELECT m.id::text, m.count, m.attempts, m.event, n.created_at, n.data, r.title, r.tlp
			FROM (
				SELECT * FROM webhook_delivery
				WHERE webhook = $1 AND next_attempt_at <= $2 AND sequence <= (SELECT claimed_through FROM webhook WHERE id = $1)
				ORDER BY attempts, sequence LIMIT $3
			) m
			CROSS JOIN LATERAL (
				SELECT m.sequence, m.gravity, m.created_at, m.subject, m.data
				UNION ALL
				SELECT sequence, gravity, created_at, subject, data FROM webhook_delivery WHERE webhook = $1 AND summary = m.id
				ORDER BY gravity DESC, sequence LIMIT $4
			) n
			LEFT JOIN report r ON r.id = CASE WHEN m.event = $5 THEN n.subject::uuid END
			ORDER BY m.attempts, m.sequence, n.gravity DESC, n.sequence`,
			id, now, roundMessages, summaryNotices, notice.ReportPublished)
	})
	var due []notice.Due
	for _, r := range rows {
		if len(due) == 0 || due[len(due)-1].ID != r.ID {
			due = append(due, notice.Due{Message: notice.Message{ID: r.ID, Count: r.Count}, Attempts: r.Attempts})
		}
		if r.Title != nil {
			r.Data["title"], r.Data["tlp"] = *r.Title, *r.TLP
		}
		last := &due[len(due)-1]
		last.Notices = append(last.Notices, notice.Notice{Event: r.Event, Time: r.Time, Data: r.Data})
	}
	return due, err
}
