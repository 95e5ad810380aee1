package engagement

import (
	"context"
	"time"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

const maxMinutes = 1440

// Authorize issues a token, which replaces any other.
func (c *Commands) Authorize(ctx context.Context, by auth.Principal, operator string, minutes int) (Token, error) {
	operator, err := auth.CleanName("operator", operator)
	if err != nil {
		return Token{}, err
	}
	if minutes < 1 || minutes > maxMinutes {
		return Token{}, fault.Invalid("duration_minutes must be from 1 to %d", maxMinutes)
	}
	if err := c.Gates.open(); err != nil {
		return Token{}, err
	}
	now := commands.Remember(ctx, commands.Now())
	token := Token{
		ID: commands.NewID(ctx), Operator: operator, IssuedAt: now,
		ExpiresAt: now.Add(time.Duration(minutes) * time.Minute),
	}
	_, err = c.decide(ctx, by, func(s Engagement) ([]events.Event, error) {
		return []events.Event{events.EngagementAuthorized{
			TokenID: token.ID, Operator: operator, ExpiresAt: token.ExpiresAt,
		}}, s.Accepting()
	})
	return token, err
}

// Revoke ends the token. Without a live one it does nothing.
func (c *Commands) Revoke(ctx context.Context, by auth.Principal) error {
	_, err := c.decide(ctx, by, func(s Engagement) ([]events.Event, error) {
		if !s.Token.Live(commands.Now()) {
			return nil, nil
		}
		return []events.Event{events.EngagementRevoked{TokenID: s.Token.ID}}, nil
	})
	return err
}

// checkGates says which gate is shut, if one is.
func (s Engagement) checkGates(gates Gates, now time.Time) error {
	switch err := gates.open(); {
	case err != nil:
		return err
	case s.Token.ID == "":
		return fault.Forbidden("gate 3 is shut: there is no engagement token, or it was revoked")
	case !s.Token.Live(now):
		return fault.Forbidden("gate 3 is shut: the engagement token has expired")
	}
	return nil
}
