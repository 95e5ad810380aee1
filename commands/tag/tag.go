// Package tag keeps a team's own labels on the objects of its workspace.
package tag

import (
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/custody/custody/internal/platform/etag"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/ingest"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/storage/rowkey"
)

const (
	maxTags   = 50
	maxLength = 100
)

// tags is the fold of an object's stream.
type tags []string

// Evolve implements [commands.State].
func (t tags) Evolve(e events.Recorded) tags {
	if tagged, ok := e.Event.(events.ObjectTagged); ok {
		return tagged.Tags
	}
	return t
}

// Commands set tags.
type Commands struct {
	folds     *commands.Folds[tags]
	workspace ingest.Workspace
}

// New returns the commands over a store.
func New(store *commands.Store, workspace ingest.Workspace) *Commands {
	return &Commands{folds: commands.NewFolds[tags](store), workspace: workspace}
}

// Set replaces an object's tags, and returns them as they are kept: trimmed, and each once whatever its letter case.
func (c *Commands) Set(ctx context.Context, by auth.Principal, objectID string, typed []string) ([]string, error) {
	wanted, err := clean(typed)
	if err != nil {
		return nil, err
	}
	missing, err := c.workspace.Missing(ctx, by.Tenant, []string{objectID})
	if err != nil {
		return nil, err
	}
	if len(missing) > 0 {
		return nil, fault.NotFound("no such object")
	}
	key := rowkey.Of(by.Tenant, objectID)
	return c.folds.Decide(ctx, by, events.ObjectStream(hex.EncodeToString(key[:])), func(present tags) ([]events.Event, error) {
		if err := etag.Check(ctx, "list of tags", etag.Digest(present...)); err != nil {
			return nil, err
		}
		if slices.Equal(present, wanted) {
			return nil, nil
		}
		return []events.Event{events.ObjectTagged{ObjectID: objectID, Tags: wanted}}, nil
	})
}

func clean(typed []string) (kept tags, err error) {
	switch {
	case typed == nil:
		return nil, fault.Invalid("tags is required; send an empty list to remove them all")
	case len(typed) > maxTags:
		return nil, fault.Invalid("tags must hold at most %d tags", maxTags)
	}
	for n, tag := range typed {
		if tag, err = input.Required(fmt.Sprint("tags.", n), strings.Join(strings.Fields(tag), " "), maxLength); err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(kept, func(other string) bool { return stix.FoldName(other) == stix.FoldName(tag) }) {
			kept = append(kept, tag)
		}
	}
	return kept, nil
}
