package api

import (
	"context"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/access/credential"
	"github.com/custody/custody/internal/platform/fault"
)

// SessionCookie names the cookie of a login.
const SessionCookie = "session"

// Identifier resolves a credential as it stands now. A wrong, revoked or expired one is [fault.Unauthenticated].
type Identifier interface {
	Key(ctx context.Context, key string) (auth.Principal, error)
	Token(ctx context.Context, token string) (auth.Principal, error)
	// Session also returns the CSRF token that belongs to the cookie.
	Session(ctx context.Context, cookie string) (by auth.Principal, csrfToken string, err error)
}

// Caller is who made a call. On an open route it is zero.
type Caller struct {
	By auth.Principal
	// Cookie and CSRFToken are set when the credential was a login.
	Cookie, CSRFToken string
}

func (c *Call) admit(route Route) (err error) {
	if route.Open {
		return nil
	}
	if key := c.Request.Header.Values("X-API-Key"); len(key) > 0 && (c.api.dialect.Service || route.ForAppliances) {
		return c.admitKey(route, key[0])
	}
	if token, ok := c.authorization(); ok {
		// Neither a metrics scraper nor a TAXII client can send a key in a header of its own.
		if _, isKey := credential.Parse(credential.Key, token); route.Need == "" || (isKey && c.api.takesBasic(route)) {
			return c.admitKey(route, token)
		}
		c.By, err = c.identifier().Token(c, token)
	} else {
		err = c.admitLogin()
	}
	switch {
	case err != nil || route.Need == AnyUser:
		return err
	case route.Need == "":
		return fault.Forbidden("this needs a service key with the scope %s", route.Scope)
	}
	return c.By.Need(route.Need)
}

func (a *API) takesBasic(route Route) bool { return a.dialect.Basic || route.ForAppliances }

func (c *Call) identifier() Identifier {
	if c.route.Urgent {
		return c.api.IdentifyUrgently
	}
	return c.api.Identify
}

// Readmit checks the credential again, and returns who it now stands for. A stream does so from time to time, since it can outlast one.
func (c *Call) Readmit() (auth.Principal, error) {
	again := Call{Context: c.Request.Context(), Request: c.Request, api: c.api}
	err := again.admit(c.route)
	return again.By, err
}

func (c *Call) admitKey(route Route, key string) (err error) {
	if c.By, err = c.identifier().Key(c, strings.TrimSpace(key)); err != nil {
		return err
	}
	if !c.By.HasScope(route.Scope) {
		return fault.Unauthenticated("the API key is missing or wrong")
	}
	return nil
}

func (c *Call) admitLogin() (err error) {
	cookie, err := c.Request.Cookie(SessionCookie)
	if err != nil {
		if c.api.dialect.Service {
			return fault.Unauthenticated("the API key is missing or wrong")
		}
		return fault.Unauthenticated("log in, or send a personal token as Authorization: Bearer")
	}
	c.Cookie = cookie.Value
	if c.By, c.CSRFToken, err = c.identifier().Session(c, c.Cookie); err != nil {
		return err
	}
	if c.Request.Method == http.MethodGet && !c.api.dialect.Service {
		return nil
	}
	sent := c.Request.Header.Get("X-CSRF-Token")
	switch {
	case sent == "" && c.Request.Method == http.MethodGet:
		return fault.Unauthenticated("on this API a login counts only with the header X-CSRF-Token")
	case subtle.ConstantTimeCompare([]byte(sent), []byte(c.CSRFToken)) != 1:
		return fault.Forbidden("the header X-CSRF-Token is missing or wrong; reload the page, or send the csrf_token of this login")
	}
	return nil
}

// authorization returns the secret in the header of that name. The user name of Basic says nothing.
func (c *Call) authorization() (string, bool) {
	if _, password, ok := c.Request.BasicAuth(); ok && c.api.takesBasic(c.route) {
		return strings.TrimSpace(password), true
	}
	scheme, token, _ := strings.Cut(c.Request.Header.Get("Authorization"), " ")
	return strings.TrimSpace(token), strings.EqualFold(scheme, "Bearer")
}

// Address is the client's: the peer, or behind trusted proxies the last hop that none of them is.
func (c *Call) Address() netip.Addr {
	address := parseHop(c.Request.RemoteAddr)
	hops := strings.Split(strings.Join(c.Request.Header.Values("X-Forwarded-For"), ","), ",")
	for _, hop := range slices.Backward(hops) {
		trusted := slices.ContainsFunc(c.api.TrustedProxies, func(p netip.Prefix) bool { return p.Contains(address) })
		next := parseHop(hop)
		if !trusted || !next.IsValid() {
			break
		}
		address = next
	}
	return address
}

func parseHop(hop string) netip.Addr {
	hop = strings.TrimSpace(hop)
	if withPort, err := netip.ParseAddrPort(hop); err == nil {
		return withPort.Addr().Unmap().WithZone("")
	}
	address, _ := netip.ParseAddr(hop) // the zero address is not valid, and the caller checks
	return address.Unmap().WithZone("")
}
