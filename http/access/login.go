package access

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/custody/custody/commands/user"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/access/session"
	"github.com/custody/custody/internal/platform/fault"
)

func (x *Access) mountLogin(a *api.API) {
	api.Handle(a, api.Route{
		Method: http.MethodPost, Path: "/auth/login", Tag: authTag, Open: true, Guard: x.throttle, Load: api.Login,
		Summary: "Log in, and get the session cookie",
	}, x.login)
	api.Handle(a, api.Route{
		Method: http.MethodPost, Path: "/auth/logout", Tag: authTag, Need: api.AnyUser, IgnoresKey: true,
		Summary: "End this login",
	}, x.logout)
	api.Handle(a, api.Route{
		Method: http.MethodPost, Path: "/auth/password", Tag: authTag, Need: api.AnyUser, Load: api.Login,
		Summary: "Change your password, which ends your other logins",
	}, x.changePassword)
}

type callerJSON struct {
	UserID      string            `json:"user_id"`
	Username    string            `json:"username"`
	Role        auth.Role         `json:"role"`
	Permissions []auth.Permission `json:"permissions"`
	TenantID    string            `json:"tenant_id"`
	CSRFToken   string            `json:"csrf_token" doc:"Empty for a personal token, which needs none."`
	ReadOnly    bool              `json:"read_only" doc:"The server is a replay of an audit pack."`
}

type loginJSON struct {
	UserID    string    `json:"user_id"`
	Username  string    `json:"username"`
	Role      auth.Role `json:"role"`
	ExpiresAt time.Time `json:"expires_at"`
	TenantID  string    `json:"tenant_id"`
	CSRFToken string    `json:"csrf_token"`
}

type okJSON struct {
	OK bool `json:"ok"`
}

type loginInput struct {
	Body struct {
		Username *string `json:"username" nullable:"false" byHandler:"nullable"`
		Password *string `json:"password" nullable:"false" byHandler:"nullable"`
	}
}

func (x *Access) login(c *api.Call, in loginInput) (loginJSON, error) {
	switch {
	case in.Body.Username == nil:
		return loginJSON{}, fault.Invalid("username is required")
	case in.Body.Password == nil:
		return loginJSON{}, fault.Invalid("password is required")
	}
	by, started, err := x.startSession(c, *in.Body.Username, *in.Body.Password)
	if fault.KindOf(err) == fault.KindUnauthenticated {
		// Hanging up must not keep a guess out of the audit trail.
		if err := x.Logins.Failed(context.WithoutCancel(c), c.Address()); err != nil {
			return loginJSON{}, err
		}
	}
	if err != nil {
		return loginJSON{}, err
	}
	return loggedIn(c, by, started), nil
}

func loggedIn(c *api.Call, by auth.Principal, started session.Session) loginJSON {
	setCookie(c, started.Cookie, int(session.Lifetime.Seconds()))
	return loginJSON{
		UserID: by.ID, Username: by.Name, Role: by.Role, ExpiresAt: started.ExpiresAt,
		TenantID: by.Tenant, CSRFToken: session.CSRFToken(started.Cookie),
	}
}

func (x *Access) throttle(c *api.Call) error {
	wait, err := x.Sessions.Attempt(c, c.Address(), x.LoginRate)
	if err != nil || wait == 0 {
		return err
	}
	c.Writer.Header().Set("Retry-After", strconv.Itoa(int(wait.Seconds())))
	return fault.Throttled("this address has tried to log in %d times in a minute (--login-rate); try again in %s", x.LoginRate, wait)
}

func (x *Access) startSession(c *api.Call, name, password string) (by auth.Principal, started session.Session, err error) {
	proof, err := x.Users.Authenticate(c, name, password)
	if err != nil {
		return by, started, err
	}
	return x.admit(c, proof)
}

func (x *Access) admit(c *api.Call, proof user.Proof) (by auth.Principal, started session.Session, err error) {
	if started, err = x.Sessions.Start(c, proof.UserID()); err != nil {
		return by, started, err
	}
	if by, err = x.Users.Admit(c, proof); err == nil {
		err = x.Logins.LoggedIn(c, by, c.Address())
	}
	if err != nil {
		err = errors.Join(err, x.Sessions.End(c, started.Cookie))
	}
	return by, started, err
}

// logout leaves a personal token as it is: revoking one is a route of its own.
func (x *Access) logout(c *api.Call, _ api.None) (okJSON, error) {
	if c.Cookie == "" {
		return okJSON{OK: true}, nil
	}
	if err := x.Sessions.End(c, c.Cookie); err != nil {
		return okJSON{}, err
	}
	setCookie(c, "", -1)
	return okJSON{OK: true}, x.Logins.LoggedOut(c, c.By)
}

func (x *Access) me(c *api.Call, _ api.None) (callerJSON, error) {
	forbidCaching(c)
	return callerJSON{
		UserID: c.By.ID, Username: c.By.Name, Role: c.By.Role, Permissions: c.By.Role.Permissions(),
		TenantID: c.By.Tenant, CSRFToken: c.CSRFToken, ReadOnly: c.ReadOnly(),
	}, nil
}

type passwordInput struct {
	Body struct {
		CurrentPassword string `json:"current_password"`
		NewPassword     string `json:"new_password"`
	}
}

func (x *Access) changePassword(c *api.Call, in passwordInput) (okJSON, error) {
	if err := x.Users.ChangePassword(c, c.By, in.Body.CurrentPassword, in.Body.NewPassword); err != nil {
		return okJSON{}, err
	}
	return okJSON{OK: true}, x.Sessions.EndOthers(context.WithoutCancel(c), c.By.ID, c.Cookie)
}

func setCookie(c *api.Call, value string, maxAge int) {
	forbidCaching(c)
	http.SetCookie(c.Writer, &http.Cookie{
		Name: api.SessionCookie, Value: value, Path: "/", MaxAge: maxAge,
		HttpOnly: true, Secure: true, SameSite: http.SameSiteLaxMode,
	})
}
