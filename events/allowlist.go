package events

import "time"

// AllowlistStream holds one entry of a tenant's allowlist.
func AllowlistStream(id string) string { return StreamPrefix + "allowlist-" + id }

var allowlistEvents = []Event{AllowlistAdded{}, AllowlistRemoved{}}

// AllowlistAdded says that some values are harmless, whatever any indicator says of them.
type AllowlistAdded struct {
	EntryID string `json:"entry_id"`
	Reason  string `json:"reason"`
	// Values are the first of Count, in their canonical form. If they are not all, ValuesBlob has them all, one a line.
	Values     []string `json:"values"`
	ValuesBlob string   `json:"values_blob,omitempty"`
	Count      int      `json:"count"`
	// Skipped counts what an imported list held that is no value.
	Skipped   int       `json:"skipped,omitzero"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// Type implements [Event].
func (AllowlistAdded) Type() string { return "allowlist.added.v1" }

// Subjects implements [Event].
func (e AllowlistAdded) Subjects() []string { return []string{e.EntryID} }

// Blobs implements [BlobNamer].
func (e AllowlistAdded) Blobs() []Blob { return named(Blob{Evidence, e.ValuesBlob}) }

// AllowlistRemoved ends an entry.
type AllowlistRemoved struct {
	EntryID string `json:"entry_id"`
}

// Type implements [Event].
func (AllowlistRemoved) Type() string { return "allowlist.removed.v1" }

// Subjects implements [Event].
func (e AllowlistRemoved) Subjects() []string { return []string{e.EntryID} }
