package siem

import (
	"context"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// Remove takes a SIEM out of later sweeps. Another tenant's looks like one that never was.
func (c *Commands) Remove(ctx context.Context, by auth.Principal, id string) error {
	_, err := c.folds.Decide(ctx, by, events.SIEMStream(id), func(s siem) ([]events.Event, error) {
		if s.SIEMID == "" || s.tenant != by.Tenant {
			return nil, fault.NotFound("no such SIEM")
		}
		return []events.Event{events.SIEMRemoved{SIEMID: id}}, nil
	})
	return err
}
