package projections

import (
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/detection/notice"
)

func (b *batch) webhook(e event) {
	const columns = `revision, host, events, format, min_severity, max_tlp, enabled`
	settings := func(id string, s events.WebhookSettings) []any {
		return []any{id, e.Revision, s.Host, s.Events, s.Format, s.MinSeverity, s.MaxTLP, s.Enabled}
	}
	switch d := e.Event.(type) {
	case events.WebhookCreated:
		b.exec(`INSERT INTO webhook (id, `+columns+`, sequence, created_at, tenant)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`,
			append(settings(d.WebhookID, d.WebhookSettings), e.Sequence, e.Time, e.Tenant)...)
	case events.WebhookUpdated:
		b.exec(`UPDATE webhook SET (`+columns+`) = ($2, $3, $4, $5, $6, $7, $8),
			disabled_reason = CASE WHEN NOT $8 THEN disabled_reason END WHERE id = $1`, settings(d.WebhookID, d.WebhookSettings)...)
		if d.Format == notice.Standard {
			b.splitSummaries(d.WebhookID)
		}
	case events.WebhookDisabled:
		b.exec(`UPDATE webhook SET revision = $2, enabled = false, disabled_reason = $3 WHERE id = $1`,
			d.WebhookID, e.Revision, d.Reason)
	case events.WebhookDeleted:
		b.exec(`DELETE FROM webhook WHERE id = $1`, d.WebhookID)
		b.exec(`DELETE FROM webhook_delivery WHERE webhook = $1`, d.WebhookID)
	case events.WebhookTested:
		b.exec(`INSERT INTO webhook_delivery (webhook, id, sequence, created_at, event, subject) VALUES ($1, $2, $3, $4, $5, '')`,
			d.WebhookID, d.DeliveryID, e.Sequence, e.Time, notice.Test)
		b.deliveryAttempt(e, d.WebhookID, d.DeliveryAttempt)
	case events.DeliveriesClaimed:
		for _, name := range d.Summarised {
			b.summariseDeliveries(d, name)
		}
		b.exec(`UPDATE webhook SET round_revision = $2, busy_until = $3, claimed_through = $4 WHERE id = $1`,
			d.WebhookID, e.Revision, d.LeaseUntil, d.Through)
	case events.DeliveriesAttempted:
		for _, attempt := range d.Attempts {
			b.deliveryAttempt(e, d.WebhookID, attempt)
		}
		b.exec(`UPDATE webhook SET round_revision = $2, busy_until = $3 WHERE id = $1`,
			d.WebhookID, e.Revision, nullIfZero(d.PausedUntil))
	default:
		b.listDeliveries(e)
	}
}

func (b *batch) deliveryAttempt(e event, webhookID string, a events.DeliveryAttempt) {
	b.exec(`UPDATE webhook_delivery SET attempts = attempts + 1, last_attempt_at = $3, next_attempt_at = $4,
		response_status = nullif($5, 0), error = nullif($6, '') WHERE webhook = $1 AND id = $2`,
		webhookID, a.DeliveryID, e.Time, nullIfZero(a.RetryAt), a.Status, a.Error)
}

func (b *batch) summariseDeliveries(claim events.DeliveriesClaimed, name string) {
	b.exec(`WITH burst AS (
			SELECT d.id, first_value(d.id) OVER (ORDER BY d.sequence) AS head, count(*) OVER () AS size
			FROM webhook_delivery d JOIN webhook w ON w.id = d.webhook
			WHERE d.webhook = $1 AND d.event = $2 AND d.sequence > w.claimed_through AND d.sequence <= $3
		)
		UPDATE webhook_delivery d SET summary = nullif(head, d.id),
			count = CASE WHEN d.id = head THEN size ELSE 1 END,
			next_attempt_at = CASE WHEN d.id = head THEN next_attempt_at END
		FROM burst WHERE d.webhook = $1 AND d.id = burst.id`, claim.WebhookID, name, claim.Through)
}

// splitSummaries undoes those that are still to be sent, since the standard format has none.
func (b *batch) splitSummaries(webhookID string) {
	b.exec(`UPDATE webhook_delivery d SET summary = NULL, count = 1, next_attempt_at = head.next_attempt_at
		FROM webhook_delivery head
		WHERE head.webhook = $1 AND head.next_attempt_at IS NOT NULL AND head.count > 1
			AND d.webhook = $1 AND head.id = coalesce(d.summary, d.id)`, webhookID)
}
