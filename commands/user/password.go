package user

import (
	"context"
	"fmt"
	"unicode/utf8"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
)

// MaxPasswordLength is the most characters in a password.
const MaxPasswordLength = 1024

// Policy is what a new password must meet.
type Policy struct{ MinPasswordLength int }

func (p Policy) check(field, password string) error {
	switch length, least := utf8.RuneCountInString(password), max(p.MinPasswordLength, 1); {
	case length < least:
		return fault.Invalid("%s must have at least %d characters", field, least)
	case length > MaxPasswordLength:
		return fault.Invalid("%s must have at most %d characters", field, MaxPasswordLength)
	}
	return input.Text(field, password)
}

// ChangePassword replaces the caller's own password, given the present one.
func (c *Commands) ChangePassword(ctx context.Context, by auth.Principal, current, next string) error {
	if err := c.policy.check("new_password", next); err != nil {
		return err
	}
	user, err := c.users.Load(ctx, events.UserStream(by.ID))
	if err != nil {
		return err
	}
	if err := user.requireLocal(); err != nil {
		return err
	}
	if right, err := c.verify(ctx, user, current); err != nil {
		return err
	} else if !right {
		return fault.Invalid("current_password is wrong")
	}
	credential, err := c.storePassword(ctx, next)
	if err != nil {
		return err
	}
	_, err = c.users.Decide(ctx, by, events.UserStream(by.ID), func(u User) ([]events.Event, error) {
		return u.ChangePassword(user.Credential, credential)
	})
	return err
}

// ChangePassword replaces the credential that the caller proved to know, so that it cannot undo a reset.
func (u User) ChangePassword(proved, credential string) ([]events.Event, error) {
	if u.Credential != proved {
		return nil, fault.Conflict("the password was changed by another request in the meantime")
	}
	return []events.Event{events.PasswordChanged{UserID: u.ID, Credential: credential}}, nil
}

// ResetPassword sets a user's password on behalf of whoever runs the program, and returns the user's id.
// It needs only the log and the blobs, so it works when the read models do not.
func (c *Commands) ResetPassword(ctx context.Context, name, password string) (string, error) {
	if err := c.policy.check("the password", password); err != nil {
		return "", err
	}
	user, err := c.users.Load(ctx, events.UserStream(ID(name)))
	if err != nil {
		return "", err
	}
	if err := user.requireLocal(); err != nil {
		return "", err
	}
	if user.ID == "" {
		return "", fault.NotFound("no such user")
	}
	return user.ID, c.reset(ctx, auth.System(user.Tenant), user.ID, password, func(User) error { return nil })
}

func (u User) requireLocal() error {
	if u.signsOn || u.reservedFor != "" {
		return fault.Conflict("this user logs in by single sign-on, and cannot have a password")
	}
	return nil
}

func (c *Commands) reset(ctx context.Context, by auth.Principal, id, password string, check func(User) error) error {
	credential, err := c.storePassword(ctx, password)
	if err != nil {
		return err
	}
	_, err = c.users.Decide(ctx, by, events.UserStream(id), func(u User) ([]events.Event, error) {
		return []events.Event{events.PasswordChanged{UserID: id, Credential: credential}}, check(u)
	})
	return err
}

// storePassword stores a password's hash, and returns the name of the blob.
func (c *Commands) storePassword(ctx context.Context, password string) (string, error) {
	hash, err := c.hasher.Hash(ctx, password)
	if err != nil {
		return "", err
	}
	return c.secrets.PutSecret(ctx, []byte(hash))
}

// verify takes as long for a user who does not exist.
func (c *Commands) verify(ctx context.Context, u User, password string) (right bool, err error) {
	var hash []byte
	if u.ID != "" {
		if hash, err = c.secrets.GetSecret(ctx, u.Credential); err != nil {
			return false, fmt.Errorf("read the password hash of user %s: %w", u.ID, err)
		}
	}
	return c.hasher.Matches(ctx, password, string(hash))
}
