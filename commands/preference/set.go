// Package preference records what a user's clients want remembered. A value comes back as it
// was sent but for white space: its keys keep their order, its numbers their digits and its strings their escapes.
package preference

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/storage/blob"
)

// inlineBytes is the largest value that an event holds itself.
const inlineBytes = 64 << 10

// Commands records preferences.
type Commands struct {
	store *commands.Store
	blobs *blob.Store
}

// New returns the commands over a store.
func New(store *commands.Store, blobs *blob.Store) *Commands {
	return &Commands{store: store, blobs: blobs}
}

// Set replaces the caller's value under a key. The last write wins, so it is appended at any revision.
func (c *Commands) Set(ctx context.Context, by auth.Principal, key string, value jsontext.Value) (err error) {
	if len(value) == 0 {
		return fault.Invalid("value is required")
	}
	set := events.PreferenceSet{UserID: by.ID, Key: key, Value: value.Clone()}
	if err := set.Value.Compact(); err != nil {
		return fault.Invalid("value is not valid JSON")
	}
	if len(set.Value) > inlineBytes || !set.Value.IsValid() {
		if set.ValueBlob, err = c.blobs.Put(ctx, set.Value); err != nil {
			return fmt.Errorf("store a preference's value: %w", err)
		}
		set.Value = nil
	}
	_, err = c.store.Append(ctx, by, events.PreferenceStream(by.ID), eventlog.AnyRevision, set)
	return err
}
