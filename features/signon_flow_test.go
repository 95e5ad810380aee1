package features

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"

	"github.com/chromedp/chromedp"

	"github.com/custody/custody/internal/testkit/harness"
	"github.com/custody/custody/internal/testkit/provider"
)

const signOnPath = "/api/auth/oidc/login"

// signOnFlow is a browser that is on its way back from the provider.
type signOnFlow struct {
	cookie string
	answer url.Values
}

// serveWithProvider picks the server's port first, since the provider must know where to send browsers back to.
func (s *signOnSteps) serveWithProvider(grants string) {
	listener, err := new(net.ListenConfig).Listen(s.ctx, "tcp", "127.0.0.1:0")
	s.must(err)
	defer listener.Close()
	address := listener.Addr().String()
	s.provider, err = provider.Start(s.ctx, s.tempDir(), "http://"+address+"/api/auth/oidc/callback")
	if errors.Is(err, provider.ErrMissing) {
		s.t.Skipf("skipped: %v", err)
	}
	s.must(err)
	s.later(s.provider.Close)

	server := s.newServer()
	server.Env = []string{
		manyLogins, "CUSTODY_OIDC_ISSUER=" + s.provider.Issuer, "CUSTODY_OIDC_CLIENT_ID=" + provider.ClientID,
		"CUSTODY_OIDC_CLIENT_SECRET=" + provider.ClientSecret, "CUSTODY_PUBLIC_URL=http://" + address + "/",
	}
	for _, grant := range split(grants) {
		s.grants = append(s.grants, "--oidc-role", grant)
	}
	server.Args = append([]string{"--listen", address}, s.grants...)
	s.must(listener.Close())
	s.serve(server)
}

// fetch follows no redirect.
func (s *signOnSteps) fetch(jar http.CookieJar, address, cookie string) harness.Response {
	request, err := http.NewRequestWithContext(s.ctx, http.MethodGet, address, nil)
	s.must(err)
	if cookie != "" {
		request.Header.Set("Cookie", cookie)
	}
	client := http.Client{Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	answer, err := client.Do(request)
	s.must(err)
	defer answer.Body.Close()
	body, err := io.ReadAll(answer.Body)
	s.must(err)
	return harness.Response{Request: "GET " + request.URL.Path, Status: answer.StatusCode, Header: answer.Header, Body: body}
}

// cookieOf returns a cookie that an answer sets, as a browser would send it, or "".
func (s *signOnSteps) cookieOf(answer harness.Response, name string) string {
	for _, cookie := range (&http.Response{Header: answer.Header}).Cookies() {
		if cookie.Name == name {
			s.require(cookie.HttpOnly && cookie.Secure && cookie.SameSite == http.SameSiteLaxMode, "the cookie is %s", cookie)
			return name + "=" + cookie.Value
		}
	}
	return ""
}

// leave begins a sign-on, and goes through the provider's pages. It gives no flow if Custody refuses to begin.
func (s *signOnSteps) leave(next string) (flow signOnFlow) {
	s.last = s.fetch(nil, s.server.URL()+signOnPath+"?next="+url.QueryEscape(next), "")
	if s.last.Status != http.StatusFound {
		s.ignored = true
		return flow
	}
	flow.cookie = s.cookieOf(s.last, "sign_on")
	jar, err := cookiejar.New(nil)
	s.must(err)
	at, err := url.Parse(s.last.Header.Get("Location"))
	s.must(err)
	for strings.HasPrefix(at.String(), s.provider.Issuer+"/") {
		page := s.fetch(jar, at.String(), "")
		s.require(page.Status == http.StatusSeeOther, "at the provider, %s", page)
		at, err = at.Parse(page.Header.Get("Location"))
		s.must(err)
	}
	flow.answer = at.Query()
	return flow
}

func (s *signOnSteps) comeBack(to *harness.Server, flow signOnFlow) {
	s.flow = flow
	s.last = s.fetch(nil, to.URL()+"/api/auth/oidc/callback?"+flow.answer.Encode(), flow.cookie)
	s.ignored = s.last.Status != http.StatusFound
}

func (s *signOnSteps) seat(name, called, groups string) {
	s.must(s.provider.Seat("subject-of-"+name, provider.Person{Name: cmp.Or(called, name), Groups: split(groups)}))
}

func (s *signOnSteps) signOn(name, called, groups string) {
	s.require(!s.ignored, "unexpected refusal: %s", s.last)
	s.seat(name, called, groups)
	if flow := s.leave(""); flow.cookie != "" {
		s.comeBack(s.server, flow)
		s.keepLogin(name)
	}
}

// keepLogin makes the session of the last answer, if it has one, that of a caller, who must stay the same user.
func (s *signOnSteps) keepLogin(name string) {
	cookie := s.cookieOf(s.last, "session")
	if cookie == "" {
		return
	}
	user := &caller{Client: s.server.Client().With("Cookie", cookie)}
	self := s.get(user, me)
	user.id, user.username = self.text("user_id"), self.text("username")
	if earlier := s.callers[name]; earlier != nil {
		s.expect(self, "user_id", earlier.id)
		s.earlier[name] = append(s.earlier[name], earlier)
	}
	s.callers[name] = user.with("X-CSRF-Token", self.text("csrf_token"))
}

// leaveFor does something that takes the tab to the provider, and waits until it is back.
func (b *uiBrowser) leaveFor(issuer string, leave func()) {
	b.watch.mu.Lock()
	b.watch.provider = issuer
	b.watch.mu.Unlock()
	before := b.ask("(() => String(performance.timeOrigin))").String()
	leave()
	isBack := fmt.Sprintf(`String(performance.timeOrigin) !== %q && document.readyState === "complete"`, before)
	b.eventually("the tab to come back from the provider", func() bool {
		back, err := chromedp.Run(b.tab, chromedp.Evaluate[bool](isBack))
		return err == nil && back // between two pages there is nothing to ask
	})
	b.settle()
}
