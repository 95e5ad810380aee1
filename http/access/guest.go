package access

import (
	"context"
	"net/http"
	"time"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/access/credential"
	"github.com/custody/custody/internal/access/session"
	"github.com/custody/custody/internal/platform/fault"
)

// GuestName is the user name of a replay's login.
const GuestName = "auditor"

// Guest is the one-off login of a replay. It is in no event, so the history that is replayed stays as it is,
// and none of the original installation's credentials opens anything. It implements [api.Identifier].
type Guest struct {
	*Access
	// Password is the login's, and serves as a personal token too.
	Password string
	Tenant   string
}

// Mount adds the routes of [Access], with the guest's login in place of theirs.
func (g Guest) Mount(a *api.API) {
	api.Handle(a, api.Route{
		Method: http.MethodPost, Path: "/auth/login", Tag: authTag, Open: true, Summary: "Log in to the replay",
	}, g.login)
	api.Handle(a, api.Route{Method: http.MethodPost, Path: "/auth/logout", Tag: authTag, Open: true, Summary: "Forget the cookie"},
		func(c *api.Call, _ api.None) (okJSON, error) {
			setCookie(c, "", -1)
			return okJSON{OK: true}, nil
		})
	g.mountDirectory(a)
}

func (g Guest) login(c *api.Call, in loginInput) (loginJSON, error) {
	if in.Body.Username == nil || in.Body.Password == nil || auth.FoldName(*in.Body.Username) != GuestName ||
		!credential.Equal(*in.Body.Password, g.Password) {
		return loginJSON{}, fault.Unauthenticated("this is a replay: log in as %s, with the password that it printed", GuestName)
	}
	by, _ := g.Token(c, g.Password)
	return loggedIn(c, by, session.Session{Cookie: g.Password, ExpiresAt: time.Now().Add(session.Lifetime)}), nil
}

// Key implements [api.Identifier].
func (Guest) Key(context.Context, string) (auth.Principal, error) {
	return auth.Principal{}, fault.Unauthenticated(wrongKey)
}

// Token implements [api.Identifier]. The role is admin's, which alone may read everything; a replay refuses every write.
func (g Guest) Token(_ context.Context, secret string) (auth.Principal, error) {
	if !credential.Equal(secret, g.Password) {
		return auth.Principal{}, fault.Unauthenticated(wrongToken)
	}
	const nobody = "00000000-0000-0000-0000-000000000000"
	return auth.Principal{Actor: auth.Actor{Kind: auth.KindUser, ID: nobody, Name: GuestName}, Tenant: g.Tenant, Role: auth.Admin}, nil
}

// Session implements [api.Identifier].
func (g Guest) Session(ctx context.Context, cookie string) (auth.Principal, string, error) {
	by, err := g.Token(ctx, cookie)
	return by, session.CSRFToken(cookie), err
}
