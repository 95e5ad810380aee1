package rule

import (
	"context"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// Promote puts the newest version to work.
func (c *Commands) Promote(ctx context.Context, by auth.Principal, id string) error {
	return c.change(ctx, by, id, func(r Rule) ([]events.Event, error) { return r.Promote(by) })
}

// Promote records the version, so that a hit can name the body that matched.
func (r Rule) Promote(by auth.Principal) ([]events.Event, error) {
	switch err := r.may(by, auth.RulePublish); {
	case err != nil:
		return nil, err
	case r.Version == r.ActiveVersion:
		return nil, fault.Conflict("version %d is active already, and there is no newer one", r.Version)
	case len(r.Diagnostics) > 0:
		return nil, fault.Invalid("body has diagnostics, the first on line %d: %s", r.Diagnostics[0].Line, r.Diagnostics[0].Message)
	}
	return []events.Event{events.RulePromoted{RuleID: r.ID, Version: r.Version}}, nil
}
