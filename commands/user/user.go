// Package user creates users, and changes their passwords, tokens and access.
//
// A local user's id is derived from the name, and a provider's user reserves one, so no two share a name in any tenant.
// A password's hash is a secret blob that the log only names. No admin can take away a tenant's last active admin with a password.
package user

import (
	"context"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/access/password"
)

// Secrets keeps the hashes of passwords.
type Secrets interface {
	PutSecret(ctx context.Context, secret []byte) (string, error)
	GetSecret(ctx context.Context, hash string) ([]byte, error)
}

// Directory answers what no single stream can. An answer includes all that was appended before the question.
type Directory interface {
	RequireTenant(ctx context.Context, id string) error
	UserPrincipal(ctx context.Context, id string) (user auth.Principal, active bool, err error)
	ActiveAdmins(ctx context.Context, tenant string) (int, error)
}

// Commands changes users.
type Commands struct {
	users     *commands.Folds[User]
	access    *commands.Folds[accessOrder]
	secrets   Secrets
	directory Directory
	hasher    *password.Hasher
	policy    Policy
}

// New returns the commands over a store.
func New(store *commands.Store, secrets Secrets, directory Directory, policy Policy) *Commands {
	return &Commands{
		users: commands.NewFolds[User](store), access: commands.NewFolds[accessOrder](store),
		secrets: secrets, directory: directory, hasher: password.NewHasher(), policy: policy,
	}
}
