package queries

import (
	"context"
	"time"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/access/credential"
	"github.com/custody/custody/internal/platform/fault"
)

// Token is a personal token without its secret.
type Token struct {
	ID, Name  string
	CreatedAt time.Time
	ExpiresAt *time.Time
}

// Tokens lists the caller's tokens that have not been revoked, newest first.
func (q *Queries) Tokens(ctx context.Context, by auth.Principal, p Paging) (Page[Token], error) {
	var f filter
	f.and("account = ?", by.ID)
	return read(ctx, q, by.Tenant, func(v view) (Page[Token], error) {
		return list[Token](ctx, v, "id, name, created_at, expires_at", "token", f, "sequence DESC", p)
	})
}

// TokenPrincipal returns the user whom a token acts as. A token that is wrong, revoked
// or expired, or whose user may not act, is not found.
func (q *Queries) TokenPrincipal(ctx context.Context, token credential.Credential, now time.Time) (auth.Principal, error) {
	type row struct {
		User
		Digest    string
		ExpiresAt *time.Time
	}
	found, err := readPrincipal[row](ctx, q, "token",
		`SELECT `+userColumns+`, digest, expires_at FROM token JOIN account ON account.id = token.account WHERE token.id = $1
		AND is_active AND NOT no_group`, token.ID)
	switch {
	case err != nil:
		return auth.Principal{}, err
	case !token.Matches(found.Digest) || (found.ExpiresAt != nil && !now.Before(*found.ExpiresAt)):
		return auth.Principal{}, fault.NotFound("no such token")
	}
	return found.principal(), nil
}
