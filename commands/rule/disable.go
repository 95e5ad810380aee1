package rule

import (
	"context"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// Disable stops a detection until the next promotion. The rule and its hits stay.
func (c *Commands) Disable(ctx context.Context, by auth.Principal, id string) error {
	return c.change(ctx, by, id, func(r Rule) ([]events.Event, error) {
		if err := r.check(ctx, r.may(by, auth.RulePublish)); err != nil {
			return nil, err
		}
		if r.ActiveVersion == 0 {
			return nil, fault.Conflict("the rule is not active, so there is nothing to disable")
		}
		return []events.Event{events.RuleDisabled{RuleID: id, Version: r.ActiveVersion}}, nil
	})
}
