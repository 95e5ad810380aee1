package user

import (
	"maps"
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

	// signsOn marks a provider's user, who has no password.
	signsOn bool
	// reservedFor is the provider's user who has this stream's name. The stream then holds no user.
	reservedFor string

	passwordChanges int
}

// Evolve implements [commands.State].
func (u User) Evolve(e events.Recorded) User {
	switch data := e.Event.(type) {
	case events.UserCreated:
		u = User{ID: data.UserID, Tenant: e.Tenant, Credential: data.Credential, signsOn: data.Issuer != ""}
	case events.UsernameReserved:
		u.reservedFor = data.UserID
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

// accessOrder folds a tenant's access stream, by user. One whom it has never named has the zero standing.
type accessOrder map[string]standing

// standing keeps an admin's word apart from the provider's, so that neither can undo the other's refusal.
type standing struct {
	role                 auth.Role
	deactivated, noGroup bool
}

func (a accessOrder) Evolve(e events.Recorded) accessOrder {
	switch data := e.Event.(type) {
	case events.AccessChanged:
		return a.with(data.UserID, standing{auth.Role(data.Role), !data.IsActive, a[data.UserID].noGroup})
	case events.RoleMapped:
		return a.with(data.UserID, standing{auth.Role(data.Role), a[data.UserID].deactivated, data.Role == ""})
	}
	return a
}

func (a accessOrder) with(id string, s standing) accessOrder {
	next := make(accessOrder, len(a)+1)
	maps.Copy(next, a)
	next[id] = s
	return next
}

// ID returns the id of the local user with a name.
func ID(name string) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte("urn:custody:user:"+auth.FoldName(name))).String()
}
