package features

import (
	"net/http"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/cucumber/godog"

	"github.com/custody/custody/internal/testkit/harness"
	"github.com/custody/custody/internal/testkit/provider"
)

type signOnSteps struct {
	*world
	provider *provider.Provider
	grants   []string
	// flow is the latest that came back, and earlier are the logins that a later one has replaced.
	flow    signOnFlow
	earlier map[string][]*caller
}

// signOnSteps are declared with the UI's, whose browser one of them uses.
func (ui *uiSteps) signOnSteps(sc scenarioContext) {
	s := &signOnSteps{world: ui.world, earlier: map[string][]*caller{}}
	sc.Step(`^single sign-on that gives `+quoted+`$`, s.serveWithProvider)
	sc.Step(`^`+quoted+`(?:, whom the provider calls `+quoted+`,)? signs on as a member of `+quoted+`$`, s.signOn)
	sc.Step(`^`+quoted+` begins to sign on in one process, and comes back to another$`, s.acrossProcesses)
	sc.Step(`^they press the sign-on button as `+quoted+`, a member of `+quoted+`$`, func(name, groups string) {
		s.seat(name, "", groups)
		ui.browser.leaveFor(s.provider.Issuer, func() { ui.browser.click("control", "Log in with single sign-on") })
	})
	sc.Step(`^the tenant `+quoted+` is opened under that very name$`, func(name string) {
		s.call(s.as("admin"), http.MethodPost, tenants, object{"name": name}, http.StatusCreated)
	})
	s.faultSteps(sc)
	s.outcomeSteps(sc)

	s.deed("ask how to log in", http.MethodGet, "/api/auth/methods", nil)
	s.deed("sign on", http.MethodGet, signOnPath, nil)
}

func (s *signOnSteps) faultSteps(sc scenarioContext) {
	sc.Step(`^each of these sign-ons is refused, and makes neither a session nor a user:$`, s.eachIsRefused)
	sc.Step(`^`+quoted+` signs on with the groups `+quoted+` in the token, while the userinfo is down$`, func(name, groups string) {
		s.provider.Misbehave(provider.Fault{Down: "/me", IDToken: object{"groups": split(groups), "preferred_username": name}})
		s.signOn(name, "", "")
		s.provider.Misbehave(provider.Fault{})
	})
	sc.Step(`^the same answer is brought again$`, func() { s.comeBack(s.server, s.flow) })
	sc.Step(`^the same code is brought to a new sign-on$`, func() {
		flow := s.leave("")
		flow.answer.Set("code", s.flow.answer.Get("code"))
		s.comeBack(s.server, flow)
	})
	sc.Step(`^the sign-on provider goes down$`, func() { s.provider.Misbehave(provider.Fault{Down: "/"}) })
	sc.Step(`^the sign-on provider comes back$`, func() { s.provider.Misbehave(provider.Fault{}) })
	sc.Step(`^the server is given a wrong client secret$`, func() { s.restartWith("CUSTODY_OIDC_CLIENT_SECRET=wrong") })
	sc.Step(`^the server is given the issuer with a final slash$`, func() {
		s.restartWith("CUSTODY_OIDC_ISSUER=" + s.provider.Issuer + "/")
	})
}

func (s *signOnSteps) outcomeSteps(sc scenarioContext) {
	sc.Step(`^the sign-on is refused with (\d+), naming `+quoted+`$`, s.refusedWithoutSession)
	sc.Step(`^`+quoted+` is signed on as the `+role+` `+quoted+`(, with a suffix)?$`, func(name, role, username, suffix string) {
		self := s.get(s.as(name), me)
		if suffix != "" {
			username += "-" + self.text("user_id")[:6]
		}
		s.expect(self, "role", roleName(role), "username", username)
		s.expect(s.get(s.as("admin"), users+"/"+s.as(name).id), "issuer", s.provider.Issuer, "no_group", false)
	})
	sc.Step(`^the users are named `+quoted+`$`, s.usersAre)
	sc.Step(`^every earlier login of `+quoted+` stays ended$`, func(name string) {
		s.require(len(s.earlier[name]) > 0, "%s has no earlier login", name)
		for _, login := range s.earlier[name] {
			s.call(login, http.MethodGet, me, nil, http.StatusUnauthorized)
		}
	})
	sc.Step(`^`+quoted+` cannot reach the kill switch either$`, func(name string) {
		answer := s.call(s.as(name), http.MethodPost, redTeamAPI+"/engage/kill", object{}, http.StatusForbidden)
		s.require(strings.Contains(answer.text("detail"), "token"), "want the token itself refused, but: %s", answer)
	})
	sc.Step(`^the history maps `+quoted+` to `+quoted+`$`, func(name, want string) {
		var got []string
		for _, event := range where(s.events(s.as("admin"), "subject", s.as(name).id), "type", "user.role_mapped.v1") {
			got = append(got, event.text("data.role")+" by "+event.text("data.group"))
		}
		s.expectList("roles", got, split(strings.ReplaceAll(want, "nothing", " by ")))
	})
	sc.Step(`^the operator cannot reset the password of `+quoted+`$`, func(name string) {
		_, err := s.server.Run(s.ctx, "user", "reset-password", s.as(name).username)
		s.require(err != nil && strings.Contains(err.Error(), "single sign-on"), "the reset gave %v", err)
	})
	sc.Step(`^a backup can be made of it all$`, func() {
		_, err := s.server.Run(s.ctx, "backup", filepath.Join(s.tempDir(), "backup"))
		s.must(err)
	})
	sc.Step(`^a sign-on ends at these pages:$`, func(table *godog.Table) {
		s.seat("ana", "", "soc")
		for _, row := range rows(table) {
			s.comeBack(s.server, s.leave(row["asked for"]))
			s.require(s.last.Header.Get("Location") == s.server.URL()+row["ends at"], "%s, to %s", s.last, s.last.Header.Get("Location"))
		}
	})
}

func (s *signOnSteps) restartWith(variable string) {
	s.server.Env = append(s.server.Env, variable)
	s.must(s.server.Restart(s.ctx))
}

func (s *signOnSteps) acrossProcesses(name string) {
	other := &harness.Server{
		Binary: s.server.Binary, Data: s.server.Data, PostgresURL: s.server.PostgresURL, Env: s.server.Env, Args: s.grants,
	}
	s.must(other.Start(s.ctx))
	s.later(func() error { return retire(other) })
	s.seat(name, "", "soc")
	s.comeBack(other, s.leave(""))
	s.keepLogin(name)
}

func (s *signOnSteps) usersAre(names string) {
	s.expectSet("users", column(s.all(s.as("admin"), users), "username"), split(names))
}

func (s *signOnSteps) refusedWithoutSession(status int, naming string) {
	s.refused(status, naming)
	s.require(s.cookieOf(s.last, "session") == "", "a session was set, though %s", s.last)
}

func (s *signOnSteps) eachIsRefused(table *godog.Table) {
	both := []string{provider.ClientID, "another"}
	atProvider := map[string]provider.Fault{
		"the token has another nonce":           {IDToken: object{"nonce": "another"}},
		"the token has no nonce":                {IDToken: object{"nonce": nil}},
		"the token has another audience":        {IDToken: object{"aud": "another"}},
		"the token was issued to another party": {IDToken: object{"azp": "another"}},
		"the token has two audiences, no party": {IDToken: object{"aud": both}},
		"the token has another issuer":          {IDToken: object{"iss": s.provider.Issuer + "/another"}},
		"the token has expired":                 {IDToken: object{"exp": time.Now().Add(-time.Minute).Unix()}},
		"the token is not valid yet":            {IDToken: object{"nbf": time.Now().Add(time.Hour).Unix()}},
		"the token has no subject":              {IDToken: object{"sub": ""}},
		"the token is signed with another key":  {OtherKey: true},
		"the userinfo is about someone else":    {UserInfo: object{"sub": "another"}},
		"the provider is down for the code":     {Down: "/token"},
		"the provider is down for its keys":     {Down: "/jwks"},
		"the provider is down for the userinfo": {Down: "/me"},
	}
	onTheWay := map[string]func(*signOnFlow){
		"the state is wrong":                  func(f *signOnFlow) { f.answer.Set("state", s.leave("").answer.Get("state")) },
		"the answer reaches another browser":  func(f *signOnFlow) { f.cookie = "" },
		"the answer names another issuer":     func(f *signOnFlow) { f.answer.Set("iss", s.provider.Issuer+"/another") },
		"the code is that of another sign-on": func(f *signOnFlow) { f.answer.Set("code", s.leave("").answer.Get("code")) },
		"the person declines": func(f *signOnFlow) {
			s.must(s.provider.Seat("", provider.Person{}))
			*f = s.leave("")
		},
	}
	for _, row := range rows(table) {
		s.seat("ana", "", "soc")
		s.provider.Misbehave(atProvider[row["fault"]])
		flow := s.leave("")
		if change := onTheWay[row["fault"]]; change != nil {
			change(&flow)
		}
		s.comeBack(s.server, flow)
		status, err := strconv.Atoi(row["status"])
		s.must(err)
		s.require(s.last.Status == status, "when %s, %s", row["fault"], s.last)
		s.refusedWithoutSession(status, row["naming"])
	}
	s.provider.Misbehave(provider.Fault{})
	s.usersAre("admin")
}
