package rule

import (
	"context"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// Promote puts the newest version to work.
func (c *Commands) Promote(ctx context.Context, by auth.Principal, id string) error {
	return c.PromoteVersion(ctx, by, id, nil)
}

// PromoteVersion puts any version to work. Without one, it is the newest.
func (c *Commands) PromoteVersion(ctx context.Context, by auth.Principal, id string, version *int) error {
	return c.change(ctx, by, id, func(r Rule) ([]events.Event, error) {
		if err := r.check(ctx, r.may(by, auth.RulePublish)); err != nil {
			return nil, err
		}
		if version == nil {
			return r.Promote(by)
		}
		return r.promote(by, *version)
	})
}

// Promote records the version, so that a hit can name the body that matched.
func (r Rule) Promote(by auth.Principal) ([]events.Event, error) { return r.promote(by, r.Version) }

func (r Rule) promote(by auth.Principal, version int) ([]events.Event, error) {
	flaw, flawed := r.flaws[version]
	switch err := r.may(by, auth.RulePublish); {
	case err != nil:
		return nil, err
	case version < 1 || version > r.Version:
		return nil, fault.Invalid("version must be from 1 to %d, which is the newest", r.Version)
	case version == r.ActiveVersion && version == r.Version:
		return nil, fault.Conflict("version %d is active already, and there is no newer one", version)
	case version == r.ActiveVersion:
		return nil, fault.Conflict("version %d is active already", version)
	case flawed:
		return nil, fault.Invalid("body has diagnostics, the first on line %d: %s", flaw.Line, flaw.Message)
	}
	return []events.Event{events.RulePromoted{RuleID: r.ID, Version: version}}, nil
}
