// Package rule decides the life of a detection rule.
//
// Every edit is a new version, and only promoting or disabling changes what runs. So an edit neither goes
// live nor switches a detection off.
package rule

import (
	"context"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/detection/rules"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/internal/storage/blob"
)

// Checker compiles a body without running it.
type Checker interface {
	Check(ctx context.Context, engine, body string) (rules.Checked, error)
}

// Commands are the verbs of a rule.
type Commands struct {
	store     *commands.Store
	folds     *commands.Folds[Rule]
	blobs     *blob.Store
	checker   Checker
	bodyBytes input.Size
}

// New returns the commands, which hold each body to a size.
func New(store *commands.Store, blobs *blob.Store, checker Checker, bodyBytes input.Size) *Commands {
	return &Commands{store: store, folds: commands.NewFolds[Rule](store), blobs: blobs, checker: checker, bodyBytes: bodyBytes}
}

func (c *Commands) change(ctx context.Context, by auth.Principal, id string, decide func(Rule) ([]events.Event, error)) error {
	_, err := c.folds.Decide(ctx, by, events.RuleStream(id), decide)
	return err
}
