package user

import (
	"slices"

	"github.com/google/uuid"

	"github.com/custody/custody/events"
	"github.com/custody/custody/internal/access/auth"
)

// User is the fold of one user's stream. Role and activation are on the tenant's access stream.
type User struct {
	ID, Tenant string
	// Credential names the secret blob with the password's hash.
	Credential string
	// Tokens are the ids of those that have not been revoked.
	Tokens []string

	passwordChanges int
}

// Evolve implements [commands.State].
func (u User) Evolve(e events.Recorded) User {
	switch data := e.Event.(type) {
	case events.UserCreated:
		u = User{ID: data.UserID, Tenant: e.Tenant, Credential: data.Credential}
	case events.PasswordChanged:
		u.Credential = data.Credential
		u.passwordChanges++
	case events.TokenCreated:
		u.Tokens = append(slices.Clip(u.Tokens), data.TokenID)
	case events.TokenRevoked:
		u.Tokens = slices.DeleteFunc(slices.Clone(u.Tokens), func(id string) bool { return id == data.TokenID })
	}
	return u
}

// accessOrder folds a tenant's access stream, of which only the revision matters.
type accessOrder struct{}

func (a accessOrder) Evolve(events.Recorded) accessOrder { return a }

// ID returns the id of the user with a name.
func ID(name string) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte("urn:custody:user:"+auth.FoldName(name))).String()
}
