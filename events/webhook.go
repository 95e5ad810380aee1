package events

import "time"

// WebhookStream holds a webhook's settings.
func WebhookStream(id string) string { return StreamPrefix + "webhook-" + id }

// DeliveriesStream holds the rounds in which a webhook's messages are sent, and so gives each round to one process.
// No event queues a message: what the message tells of is its queue entry.
func DeliveriesStream(webhookID string) string { return StreamPrefix + "deliveries-" + webhookID }

var webhookEvents = []Event{
	WebhookCreated{}, WebhookUpdated{}, WebhookDisabled{}, WebhookDeleted{}, WebhookTested{},
	DeliveriesClaimed{}, DeliveriesAttempted{},
}

// WebhookSettings are all that can be changed of a webhook.
type WebhookSettings struct {
	// URL is a secret blob, and Host the part of it that may be shown.
	URL         string   `json:"url"`
	Host        string   `json:"host"`
	Events      []string `json:"events"`
	Format      string   `json:"format"`
	MinSeverity string   `json:"min_severity"`
	MaxTLP      string   `json:"max_tlp"`
	Enabled     bool     `json:"enabled"`
}

// WebhookCreated is the first event of a webhook's stream. It is told only of what follows.
type WebhookCreated struct {
	WebhookID string `json:"webhook_id"`
	WebhookSettings
	// Credential is the secret blob of the key that signs its messages.
	Credential string `json:"credential"`
}

// Type implements [Event].
func (WebhookCreated) Type() string { return "webhook.created.v1" }

// Subjects implements [Event].
func (e WebhookCreated) Subjects() []string { return []string{e.WebhookID} }

// Blobs implements [BlobNamer].
func (e WebhookCreated) Blobs() []Blob { return []Blob{{Secret, e.URL}, {Secret, e.Credential}} }

// WebhookUpdated holds all the settings as they now are.
type WebhookUpdated struct {
	WebhookID string `json:"webhook_id"`
	WebhookSettings
}

// Type implements [Event].
func (WebhookUpdated) Type() string { return "webhook.updated.v1" }

// Subjects implements [Event].
func (e WebhookUpdated) Subjects() []string { return []string{e.WebhookID} }

// Blobs implements [BlobNamer].
func (e WebhookUpdated) Blobs() []Blob { return []Blob{{Secret, e.URL}} }

// WebhookDisabled says why Custody itself has switched a webhook off.
type WebhookDisabled struct {
	WebhookID string `json:"webhook_id"`
	Reason    string `json:"reason"`
}

// Type implements [Event].
func (WebhookDisabled) Type() string { return "webhook.disabled.v1" }

// Subjects implements [Event].
func (e WebhookDisabled) Subjects() []string { return []string{e.WebhookID} }

// WebhookDeleted ends a webhook, with the messages that it has not delivered.
type WebhookDeleted struct {
	WebhookID string `json:"webhook_id"`
}

// Type implements [Event].
func (WebhookDeleted) Type() string { return "webhook.deleted.v1" }

// Subjects implements [Event].
func (e WebhookDeleted) Subjects() []string { return []string{e.WebhookID} }

// DeliveryAttempt is one call to a webhook's receiver. Without an Error, it took the message.
type DeliveryAttempt struct {
	DeliveryID string `json:"delivery_id"`
	// Status is zero if the receiver gave no answer.
	Status int    `json:"status,omitzero"`
	Error  string `json:"error,omitzero"`
	// RetryAt is zero if this was the last attempt.
	RetryAt time.Time `json:"retry_at,omitzero"`
}

// WebhookTested is a message that an admin had sent, once.
type WebhookTested struct {
	WebhookID string `json:"webhook_id"`
	DeliveryAttempt
}

// Type implements [Event].
func (WebhookTested) Type() string { return "webhook.tested.v1" }

// Subjects implements [Event].
func (e WebhookTested) Subjects() []string { return []string{e.WebhookID, e.DeliveryID} }

// DeliveriesClaimed gives one process a round, in which it alone sends a webhook's messages.
type DeliveriesClaimed struct {
	WebhookID  string    `json:"webhook_id"`
	LeaseUntil time.Time `json:"lease_until"`
	// Through is the sequence up to which messages may be sent from now on, and so can join no later summary.
	Through int64 `json:"through"`
	// Summarised names the events whose messages since the last Through become one, under the first one's id.
	Summarised []string `json:"summarised,omitempty"`
}

// Type implements [Event].
func (DeliveriesClaimed) Type() string { return "webhook.claimed.v1" }

// Subjects implements [Event].
func (e DeliveriesClaimed) Subjects() []string { return []string{e.WebhookID} }

// DeliveriesAttempted ends a round.
type DeliveriesAttempted struct {
	WebhookID string            `json:"webhook_id"`
	Attempts  []DeliveryAttempt `json:"attempts"`
	// PausedUntil is set if the receiver asked to be left alone, or Custody itself failed.
	PausedUntil time.Time `json:"paused_until,omitzero"`
}

// Type implements [Event].
func (DeliveriesAttempted) Type() string { return "webhook.attempted.v1" }

// Subjects implements [Event].
func (e DeliveriesAttempted) Subjects() []string { return []string{e.WebhookID} }
