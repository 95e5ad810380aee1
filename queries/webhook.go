package queries

import (
	"context"
	"time"
)

// Webhook is a webhook's settings, without its secrets, and how its deliveries stand.
type Webhook struct {
	ID, Host, Format, MinSeverity, MaxTLP string
	Events                                []string
	Enabled                               bool
	DisabledReason                        *string
	CreatedAt                             time.Time
	Revision                              int64

	Pending int
	// These are of the newest message that has been attempted.
	LastAttemptAt *time.Time
	LastError     *string
}

const (
	webhookColumns = `w.id::text, host, format, min_severity, max_tlp, events, enabled, disabled_reason, w.created_at, revision,
		(SELECT count(*) FROM webhook_delivery d WHERE d.webhook = w.id AND next_attempt_at IS NOT NULL), last_attempt_at, error`
	webhooksWithAttempt = `webhook w LEFT JOIN LATERAL (
		SELECT last_attempt_at, error FROM webhook_delivery d WHERE d.webhook = w.id AND attempts > 0 ORDER BY d.sequence DESC LIMIT 1
	) attempt ON true`
)

// Webhooks lists a tenant's webhooks, newest first.
func (q *Queries) Webhooks(ctx context.Context, tenant string, p Paging) (Page[Webhook], error) {
	var f filter
	f.and("tenant = ?", tenant)
	return read(ctx, q, tenant, func(v view) (Page[Webhook], error) {
		return list[Webhook](ctx, v, webhookColumns, webhooksWithAttempt, f, "w.sequence DESC", p)
	})
}

// Webhook returns one of a tenant's webhooks.
func (q *Queries) Webhook(ctx context.Context, tenant, id string) (Webhook, error) {
	return read(ctx, q, tenant, func(v view) (Webhook, error) { return v.webhook(ctx, tenant, id) })
}

func (v view) webhook(ctx context.Context, tenant, id string) (Webhook, error) {
	return one[Webhook](ctx, v, "webhook",
		`SELECT `+webhookColumns+` FROM `+webhooksWithAttempt+` WHERE w.id = $1 AND tenant = $2`, id, tenant)
}

// EnabledWebhooks returns the tenant of each webhook that is enabled, by the webhook's id.
func (q *Queries) EnabledWebhooks(ctx context.Context) (map[string]string, error) {
	return read(ctx, q, anyTenant, func(v view) (tenants map[string]string, err error) {
		err = v.QueryRow(ctx, `SELECT json_object_agg(id, tenant) FROM webhook WHERE enabled`).Scan(&tenants)
		return tenants, err
	})
}

// Delivery is one message of a webhook.
type Delivery struct {
	ID, Event      string
	SubjectID      *string
	Count          int
	Status         string
	Attempts       int
	ResponseStatus *int
	Error          *string
	CreatedAt      time.Time
	LastAttemptAt  *time.Time
	NextAttemptAt  *time.Time
}

const (
	deliveryStatus  = `CASE WHEN next_attempt_at IS NOT NULL THEN 'pending' WHEN error IS NULL THEN 'delivered' ELSE 'failed' END`
	deliveryColumns = `id::text, event, nullif(subject, ''), count, ` + deliveryStatus + `, attempts, response_status, error,
		created_at, last_attempt_at, next_attempt_at`
)

// Deliveries pages a webhook's messages, newest first. With a status, it gives only those that have it.
func (q *Queries) Deliveries(ctx context.Context, tenant, webhookID, status string, p Paging) (Page[Delivery], error) {
	var f filter
	f.and("webhook = ? AND summary IS NULL", webhookID)
	if status != "" {
		f.and(deliveryStatus+" = ?", status)
	}
	return read(ctx, q, tenant, func(v view) (page Page[Delivery], _ error) {
		if _, err := v.webhook(ctx, tenant, webhookID); err != nil {
			return page, err
		}
		return list[Delivery](ctx, v, deliveryColumns, "webhook_delivery", f, "sequence DESC", p)
	})
}

// Delivery returns one message of a webhook.
func (q *Queries) Delivery(ctx context.Context, tenant, webhookID, id string) (Delivery, error) {
	return read(ctx, q, tenant, func(v view) (Delivery, error) {
		return one[Delivery](ctx, v, "delivery", `SELECT `+deliveryColumns+` FROM webhook_delivery
			WHERE webhook = (SELECT id FROM webhook WHERE id = $1 AND tenant = $2) AND id = $3`, webhookID, tenant, id)
	})
}
