package access

import (
	"context"
	"time"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/access/credential"
	"github.com/custody/custody/internal/access/session"
	"github.com/custody/custody/internal/platform/fault"
)

const (
	wrongKey   = "the API key is missing or wrong"
	wrongToken = "the token is wrong, revoked or expired"
	wrongLogin = "the login has ended; log in again"
)

// Principals says what a credential or a user acts as now. One that is unknown is not found.
type Principals interface {
	KeyPrincipal(ctx context.Context, key credential.Credential) (auth.Principal, error)
	TokenPrincipal(ctx context.Context, token credential.Credential, now time.Time) (auth.Principal, error)
	UserPrincipal(ctx context.Context, id string) (user auth.Principal, active bool, err error)
}

// Identity implements [api.Identifier] over one source of principals.
type Identity struct {
	*Access
	Principals Principals
}

// Key implements [api.Identifier].
func (x Identity) Key(ctx context.Context, secret string) (auth.Principal, error) {
	if by, ok := x.builtIn(secret); ok {
		return by, nil
	}
	key, ok := credential.Parse(credential.Key, secret)
	if !ok {
		return auth.Principal{}, fault.Unauthenticated(wrongKey)
	}
	by, err := x.Principals.KeyPrincipal(ctx, key)
	return by, unknownAs(wrongKey, err)
}

// builtIn needs no store. Where both settings hold the same key, it has the scopes of both.
func (x Identity) builtIn(secret string) (by auth.Principal, ok bool) {
	by = auth.Principal{Tenant: auth.DefaultTenant, Producer: auth.Addon}
	if credential.Equal(secret, x.RedTeamKey) {
		by.Actor = auth.Actor{Kind: auth.KindKey, ID: "redteam", Name: "redteam"}
		by.Scopes = append(by.Scopes, auth.ScopeRedTeam)
	}
	if credential.Equal(secret, x.IntakeKey) {
		by.Actor = auth.Actor{Kind: auth.KindKey, ID: "intake", Name: "intake"}
		by.Scopes = append(by.Scopes, auth.ScopeIntake, auth.ScopeIngest)
	}
	return by, len(by.Scopes) > 0
}

// Token implements [api.Identifier].
func (x Identity) Token(ctx context.Context, secret string) (auth.Principal, error) {
	token, ok := credential.Parse(credential.Token, secret)
	if !ok {
		return auth.Principal{}, fault.Unauthenticated(wrongToken)
	}
	by, err := x.Principals.TokenPrincipal(ctx, token, time.Now())
	return by, unknownAs(wrongToken, err)
}

// Session implements [api.Identifier].
func (x Identity) Session(ctx context.Context, cookie string) (auth.Principal, string, error) {
	userID, ok, err := x.Sessions.User(ctx, cookie)
	if err != nil {
		return auth.Principal{}, "", err
	}
	if !ok {
		return auth.Principal{}, "", fault.Unauthenticated(wrongLogin)
	}
	by, active, err := x.Principals.UserPrincipal(ctx, userID)
	if err != nil {
		return auth.Principal{}, "", unknownAs(wrongLogin, err)
	}
	if !active {
		return auth.Principal{}, "", fault.Unauthenticated(wrongLogin)
	}
	return by, session.CSRFToken(cookie), nil
}

// unknownAs turns a credential that was not found into a refusal, and leaves every other error as it is.
func unknownAs(refusal string, err error) error {
	if fault.KindOf(err) == fault.KindNotFound {
		return fault.Unauthenticated("%s", refusal)
	}
	return err
}
