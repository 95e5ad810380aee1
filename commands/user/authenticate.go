package user

import (
	"context"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// Proof says that a user gave the right password, or that the sign-on provider vouched for them.
type Proof struct{ userID, credential string }

// UserID is whom the proof is about.
func (p Proof) UserID() string { return p.userID }

// Authenticate checks a name and a password. A wrong password and an unknown name get the same refusal after the same work.
func (c *Commands) Authenticate(ctx context.Context, name, password string) (Proof, error) {
	user, err := c.users.Load(ctx, events.UserStream(ID(name)))
	if err != nil {
		return Proof{}, err
	}
	if right, err := c.verify(ctx, user, password); err != nil {
		return Proof{}, err
	} else if !right {
		return Proof{}, refused()
	}
	return Proof{userID: user.ID, credential: user.Credential}, nil
}

// Admit returns what the user acts as, if the user is active and the password is still the one that was proved.
//
// Call it after the login has been stored. A reset or deactivation that overlaps
// the login is then either seen here, or finds the login and ends it.
func (c *Commands) Admit(ctx context.Context, proof Proof) (auth.Principal, error) {
	user, err := c.users.Load(ctx, events.UserStream(proof.userID))
	if err != nil {
		return auth.Principal{}, err
	}
	by, active, err := c.directory.UserPrincipal(ctx, proof.userID)
	switch {
	case err != nil:
		return auth.Principal{}, err
	case !active || user.Credential != proof.credential:
		return auth.Principal{}, refused()
	}
	return by, nil
}

func refused() error { return fault.Unauthenticated("the username or the password is wrong") }
