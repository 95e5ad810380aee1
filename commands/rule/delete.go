package rule

import (
	"context"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
)

// Delete ends a rule, and with it any detection that it was. Its history stays.
func (c *Commands) Delete(ctx context.Context, by auth.Principal, id string) error {
	return c.change(ctx, by, id, func(r Rule) ([]events.Event, error) {
		return []events.Event{events.RuleDeleted{RuleID: id}}, r.check(ctx, r.mayUpdate(by))
	})
}
