// Package allowlist keeps the values that a tenant knows to be harmless. An entry is added whole and removed whole.
package allowlist

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/custody/custody/internal/platform/etag"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/value"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/storage/blob"
)

const (
	maxValues      = 250_000
	maxValueLength = 2048
	maxReason      = 2000
	// listedValues is how many an event holds itself.
	listedValues = 100
)

// entry is the fold of an entry's stream: its tenant, for as long as it stands.
type entry struct{ tenant string }

// Evolve implements [commands.State].
func (entry) Evolve(e events.Recorded) entry {
	if _, added := e.Event.(events.AllowlistAdded); added {
		return entry{e.Tenant}
	}
	return entry{}
}

// Commands change the allowlist.
type Commands struct {
	store *commands.Store
	folds *commands.Folds[entry]
	blobs *blob.Store
}

// New returns the commands over a store.
func New(store *commands.Store, blobs *blob.Store) *Commands {
	return &Commands{store: store, folds: commands.NewFolds[entry](store), blobs: blobs}
}

// Add allows values that a person typed, each of which must be one, and returns the entry's id.
func (c *Commands) Add(ctx context.Context, by auth.Principal, typed []string, reason string, expiresAt *time.Time) (string, error) {
	var texts []string
	for n, text := range typed {
		v := value.Parse(text)
		if v.Kind == "" || len(v.Text) > maxValueLength || strings.ContainsAny(v.Text, "\r\n") {
			return "", fault.Invalid("values.%d is no address, range, domain, URL, mail address or hash of up to %d bytes", n, maxValueLength)
		}
		texts = append(texts, v.Text)
	}
	return c.add(ctx, by, events.AllowlistAdded{Values: texts, Reason: reason}, expiresAt)
}

// Import allows the values of a MISP warninglist. Without a reason, the list's name is one.
func (c *Commands) Import(
	ctx context.Context, by auth.Principal, name, kind string, list []string, reason string, expiresAt *time.Time,
) (string, error) {
	if _, err := input.Enum("the warninglist's type", kind, "string", "hostname", "cidr"); err != nil {
		return "", err
	}
	added := events.AllowlistAdded{Reason: reason}
	if strings.TrimSpace(reason) == "" {
		added.Reason = strings.TrimSpace("Warninglist " + name)
	}
	for _, text := range list {
		// A list of suffixes means that each is no indicator, not that all under it is harmless.
		v := value.Parse(text)
		if v.Kind == "" || v.IsPublicSuffix() || len(v.Text) > maxValueLength || strings.ContainsAny(v.Text, "\r\n") {
			added.Skipped++
		} else {
			added.Values = append(added.Values, v.Text)
		}
	}
	if len(added.Values) == 0 {
		return "", fault.Invalid("none of the %d entries of the warninglist's list is an address, range, domain, URL, mail address or hash", len(list))
	}
	return c.add(ctx, by, added, expiresAt)
}

func (c *Commands) add(ctx context.Context, by auth.Principal, added events.AllowlistAdded, expiresAt *time.Time) (_ string, err error) {
	seen := map[string]bool{}
	added.Values = slices.DeleteFunc(added.Values, func(text string) bool {
		again := seen[text]
		seen[text] = true
		return again
	})
	added.EntryID, added.Count = commands.NewID(ctx), len(added.Values)
	if added.Count == 0 || added.Count > maxValues {
		return "", fault.Invalid("values must hold from 1 to %d values", maxValues)
	}
	if added.Reason, err = input.Required("reason", added.Reason, maxReason); err != nil {
		return "", err
	}
	if expiresAt != nil {
		if added.ExpiresAt = expiresAt.UTC().Truncate(time.Microsecond); !added.ExpiresAt.After(commands.Now()) {
			return "", fault.Invalid("expires_at must be in the future")
		}
	}
	if added.Count > listedValues {
		if added.ValuesBlob, err = c.blobs.Put(ctx, []byte(strings.Join(added.Values, "\n"))); err != nil {
			return "", fmt.Errorf("store the values: %w", err)
		}
		added.Values = added.Values[:listedValues]
	}
	_, err = c.store.Append(ctx, by, events.AllowlistStream(added.EntryID), eventlog.NoStream, added)
	return added.EntryID, err
}

// Remove ends an entry. As an entry never changes, its id is all that its tag stands for.
func (c *Commands) Remove(ctx context.Context, by auth.Principal, id string) error {
	_, err := c.folds.Decide(ctx, by, events.AllowlistStream(id), func(e entry) ([]events.Event, error) {
		if e.tenant != by.Tenant {
			return nil, fault.NotFound("no such entry of the allowlist")
		}
		return []events.Event{events.AllowlistRemoved{EntryID: id}}, etag.Check(ctx, "entry", etag.Digest(id))
	})
	return err
}
