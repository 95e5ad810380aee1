package access

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/oidc"
	"github.com/custody/custody/internal/access/session"
	"github.com/custody/custody/internal/platform/fault"
)

const (
	flowCookie = "sign_on"
	// refusalCookie brings a refusal to the login page. In the address, any link could put words on that page.
	refusalCookie = "sign_on_refusal"
	firstPage     = "/ui/"
)

// uiPage is a path of the UI, with its query, as a browser encodes it.
var uiPage = regexp.MustCompile(`^/ui/[!-~]*$`)

// SignOn is the installation's single sign-on.
type SignOn struct {
	Provider *oidc.Provider
	// Grants name their tenants by id.
	Grants oidc.Grants
	// PublicURL is the server's origin, as browsers know it.
	PublicURL string
	Logger    *slog.Logger
}

// mountSignOn keeps its routes out of the bound on logins, which a provider that hangs would otherwise use up.
func (x *Access) mountSignOn(a *api.API) {
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: "/auth/methods", Tag: authTag, Open: true, PresentOnly: true,
		Summary: "Say whether there is single sign-on",
	}, x.methods)
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: "/auth/oidc/login", Tag: authTag, Open: true, PresentOnly: true,
		Guard: x.requireSignOn, Status: http.StatusFound, Summary: "Send the browser to the sign-on provider",
	}, x.beginSignOn)
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: "/auth/oidc/callback", Tag: authTag, Open: true, PresentOnly: true, ReadsBack: true,
		Guard: x.requireSignOn, Status: http.StatusFound, Summary: "Take the provider's answer, and set the session cookie",
	}, x.finishSignOn)
}

type methodsJSON struct {
	OIDC bool `json:"oidc"`
}

func (x *Access) methods(*api.Call, api.None) (methodsJSON, error) {
	return methodsJSON{OIDC: x.SignOn != nil}, nil
}

func (x *Access) requireSignOn(*api.Call) error {
	if x.SignOn == nil {
		return fault.NotFound("this server has no single sign-on (--oidc-issuer)")
	}
	return nil
}

type beginSignOnInput struct {
	Next string `query:"next" doc:"The page under /ui/ to end at. Anything else is ignored."`
}

func (x *Access) beginSignOn(c *api.Call, in beginSignOnInput) (api.None, error) {
	const maxPageBytes = 2000
	page := firstPage
	if len(in.Next) <= maxPageBytes && uiPage.MatchString(in.Next) {
		page = in.Next
	}
	if err := x.throttle(c); err != nil {
		return x.refuseSignOn(c, page, err)
	}
	flow := rand.Text() + rand.Text()
	address, err := x.SignOn.Provider.Begin(c, oidc.Flow(flow))
	if err == nil {
		err = x.Sessions.BeginSignOn(c, flow, page)
	}
	if err != nil {
		return x.refuseSignOn(c, page, err)
	}
	setFlowCookie(c, flow, int(session.SignOnLifetime.Seconds()))
	return redirect(c, address)
}

type callbackInput struct {
	Code   string `query:"code"`
	State  string `query:"state"`
	Issuer string `query:"iss"`
	Error  string `query:"error"`
}

// finishSignOn needs no throttle: it does work only for a flow that has passed one, and only once.
func (x *Access) finishSignOn(c *api.Call, in callbackInput) (api.None, error) {
	flow, page, err := x.takeFlow(c, in.State)
	if err != nil {
		return x.refuseSignOn(c, firstPage, err)
	}
	started, err := x.signOn(c, flow, oidc.Answer{Code: in.Code, Issuer: in.Issuer, Error: in.Error})
	if kind := fault.KindOf(err); kind == fault.KindUnauthenticated || kind == fault.KindForbidden {
		err = errors.Join(err, x.Logins.Failed(context.WithoutCancel(c), c.Address()))
	}
	if err != nil {
		return x.refuseSignOn(c, page, err)
	}
	setCookie(c, started.Cookie, int(session.Lifetime.Seconds()))
	setFlowCookie(c, "", -1)
	return redirect(c, x.SignOn.PublicURL+page)
}

// takeFlow leaves the flow as it is when the state is wrong, so that a stray link cannot spoil a sign-on.
func (x *Access) takeFlow(c *api.Call, state string) (flow oidc.Flow, page string, err error) {
	cookie, err := c.Request.Cookie(flowCookie)
	if err != nil {
		return "", "", fault.Unauthenticated(
			"the state belongs to no sign-on that is under way in this browser; sign on again at %s", x.SignOn.PublicURL)
	}
	flow = oidc.Flow(cookie.Value)
	if !flow.HasState(state) {
		return "", "", fault.Unauthenticated("the state is not that of this browser's latest sign-on; sign on again")
	}
	page, ok, err := x.Sessions.TakeSignOn(c, cookie.Value)
	if err == nil && !ok {
		err = fault.Unauthenticated("this sign-on and its code have been used already, or have expired; sign on again")
	}
	return flow, page, err
}

func (x *Access) signOn(c *api.Call, flow oidc.Flow, answer oidc.Answer) (session.Session, error) {
	who, err := x.SignOn.Provider.Finish(c, flow, answer)
	if err != nil {
		return session.Session{}, err
	}
	// Hanging up must not keep a lost group from taking effect.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c), time.Minute)
	defer cancel()
	proof, err := x.Users.SignOn(ctx, who, x.SignOn.Grants)
	if err != nil {
		if proof.UserID() != "" {
			err = errors.Join(err, x.Sessions.EndAll(ctx, proof.UserID()))
		}
		return session.Session{}, fmt.Errorf("subject %q, in the groups %.60q: %w", who.Subject, who.Groups, err)
	}
	_, started, err := x.admit(c, proof)
	return started, err
}

// refuseSignOn sends a person back to the login page, and answers a program as any route does.
func (x *Access) refuseSignOn(c *api.Call, page string, err error) (api.None, error) {
	if fault.KindOf(err) != fault.KindThrottled {
		x.SignOn.Logger.Warn("a sign-on was refused", "address", c.Address(), "error", err)
	}
	if !strings.Contains(c.Request.Header.Get("Accept"), "text/html") {
		return api.None{}, err
	}
	http.SetCookie(c.Writer, &http.Cookie{
		Name: refusalCookie, Value: url.PathEscape(fault.Message(err)), Path: "/ui", MaxAge: 60,
		Secure: true, SameSite: http.SameSiteLaxMode,
	})
	return redirect(c, x.SignOn.PublicURL+page)
}

func setFlowCookie(c *api.Call, value string, maxAge int) {
	http.SetCookie(c.Writer, &http.Cookie{
		Name: flowCookie, Value: value, Path: "/api/auth/oidc", MaxAge: maxAge,
		HttpOnly: true, Secure: true, SameSite: http.SameSiteLaxMode,
	})
}

func redirect(c *api.Call, address string) (api.None, error) {
	c.Writer.Header().Set("Location", address)
	return api.None{}, nil
}
