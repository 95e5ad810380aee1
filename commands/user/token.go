package user

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/access/credential"
	"github.com/custody/custody/internal/platform/fault"
)

const maxTokenDays = 36500

// TokenDraft is a token as its user asks for it. Without a number of days it never expires.
type TokenDraft struct {
	Name          string
	ExpiresInDays *int
}

// IssuedToken is a new token with the secret that is shown this once.
type IssuedToken struct {
	ID, Name, Secret string
	// ExpiresAt is zero for never.
	ExpiresAt time.Time
}

// CreateToken issues a personal token for the caller.
func (c *Commands) CreateToken(ctx context.Context, by auth.Principal, draft TokenDraft) (IssuedToken, error) {
	userID, err := uuid.Parse(by.ID)
	if err != nil || by.Kind != auth.KindUser {
		return IssuedToken{}, fault.Forbidden("only a user can have a personal token")
	}
	issued, secret := credential.NewToken(userID)
	created, err := draft.issue(issued, commands.Remember(ctx, commands.Now()))
	if err != nil {
		return IssuedToken{}, err
	}
	after, err := c.users.Decide(ctx, by, events.UserStream(by.ID), func(User) ([]events.Event, error) {
		return []events.Event{created}, nil
	})
	if err != nil {
		return IssuedToken{}, err
	}
	// The id follows from the secret, so that of a resumed request is the one on the stream.
	id := after.Tokens[len(after.Tokens)-1]
	return IssuedToken{ID: id, Name: created.Name, Secret: secret, ExpiresAt: created.ExpiresAt}, nil
}

func (d TokenDraft) issue(issued credential.Credential, now time.Time) (created events.TokenCreated, err error) {
	created = events.TokenCreated{TokenID: issued.ID, UserID: issued.Issuer, Digest: issued.Digest}
	if created.Name, err = auth.CleanName("name", d.Name); err != nil || d.ExpiresInDays == nil {
		return created, err
	}
	if *d.ExpiresInDays < 1 || *d.ExpiresInDays > maxTokenDays {
		return created, fault.Invalid(
			"expires_in_days must be from 1 to %d; leave it out for a token that never expires", maxTokenDays,
		)
	}
	created.ExpiresAt = now.AddDate(0, 0, *d.ExpiresInDays)
	return created, nil
}

// RevokeToken ends one of the caller's tokens.
func (c *Commands) RevokeToken(ctx context.Context, by auth.Principal, id string) error {
	_, err := c.users.Decide(ctx, by, events.UserStream(by.ID), func(u User) ([]events.Event, error) { return u.RevokeToken(id) })
	return err
}

// RevokeToken knows only the user's own tokens, so another's is not found.
func (u User) RevokeToken(id string) ([]events.Event, error) {
	if !slices.Contains(u.Tokens, id) {
		return nil, fault.NotFound("no such token")
	}
	return []events.Event{events.TokenRevoked{TokenID: id, UserID: u.ID}}, nil
}
