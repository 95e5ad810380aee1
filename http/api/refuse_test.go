package api_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

func TestEachKindOfFaultHasItsStatus(t *testing.T) {
	for _, c := range []struct {
		err              error
		status           int
		says, retryAfter string
	}{
		{fault.Invalid("why"), 422, "why", ""},
		{fault.Unauthenticated("why"), 401, "why", ""},
		{fault.Forbidden("why"), 403, "why", ""},
		{fmt.Errorf("wrapped: %w", fault.NotFound("why")), 404, "why", ""},
		{fault.Conflict("why"), 409, "why", ""},
		{fault.Stale("why"), 412, "why", ""},
		{fault.TooLarge("why"), 413, "why", ""},
		{fault.Throttled("why"), 429, "why", "2"},
		{fault.Unavailable(errors.New("the cause"), "why"), 503, "why", "2"},
		{context.DeadlineExceeded, 503, "the request took too long", "2"},
	} {
		s := newSite(t, roomy())
		api.Handle(s.API, open(http.MethodGet, "/a"), func(*api.Call, api.None) (string, error) { return "", c.err })
		s.send("GET /a", nil).is(c.status, `{"detail":"`+c.says+`"}`).has("Retry-After", c.retryAfter).has("Content-Type", "application/json")
		if logged := s.log.Len() > 0; logged != (c.status >= 500) {
			t.Errorf("%v: the log has %q", c.err, s.log)
		}
	}
}

func TestAnInternalFailureIsLoggedAndNotShown(t *testing.T) {
	const cause = "a private path"
	for name, handler := range map[string]func(*api.Call, api.None) (api.Written, error){
		"an error": func(*api.Call, api.None) (api.Written, error) { return api.Written{}, errors.New(cause) },
		"a panic":  func(*api.Call, api.None) (api.Written, error) { panic(cause) },
		"a half-written answer": func(c *api.Call, _ api.None) (api.Written, error) {
			return c.Send("text/csv", func(w io.Writer) error {
				fmt.Fprint(w, cause)
				return errors.New(cause)
			})
		},
	} {
		limits := roomy()
		limits.Requests = 1
		s := newSite(t, limits)
		api.Handle(s.API, open(http.MethodGet, "/a"), handler)
		for range 2 { // the first must have given its room back
			got := s.send("GET /a", nil).is(500, `{"detail":`)
			if strings.Contains(got.Body.String(), cause) || !strings.Contains(s.log.String(), cause) {
				t.Errorf("%s: answered %s, and logged %s", name, got.Body, s.log)
			}
		}
	}
}

func TestAnUnknownRouteOrMethodIsRefusedInTheAPIsForm(t *testing.T) {
	s := newSite(t, roomy())
	api.Handle(s.API, open(http.MethodGet, "/a"), succeed)
	api.Handle(s.API, open(http.MethodPut, "/a"), succeed)
	s.send("GET /b", nil).is(404, `{"detail":"no such route`)
	s.send("DELETE /a", nil).is(405, `{"detail":"this route takes only GET, PUT"}`).has("Allow", "GET, PUT")
}

func TestARouteAdmitsOnlyWhomItNames(t *testing.T) {
	s := newSite(t, roomy())
	api.Handle(s.API, api.Route{Method: http.MethodPost, Path: "/a", Need: auth.AuditRead, Scope: auth.ScopeIngest}, succeed)
	api.Handle(s.API, api.Route{Method: http.MethodPost, Path: "/unsaid"}, succeed)

	s.send("POST /a", nil).is(401, "missing or wrong")
	s.send("POST /a", nil, "Authorization: bearer auditor").is(200, "done")
	s.send("POST /a", nil, "Authorization: Bearer viewer").is(403, "audit.read")
	s.send("POST /a", nil, "Authorization: Bearer stranger").is(401, "the token is wrong")
	s.send("POST /a", nil, "X-API-Key: ingest").is(200, "done")
	s.send("POST /a", nil, "X-API-Key: taxii", "Authorization: Bearer auditor").is(401, "missing or wrong")
	s.send("POST /a", nil, "Cookie: session=auditor", "X-CSRF-Token: csrf").is(200, "done")
	s.send("POST /a", nil, "Cookie: session=auditor", "X-CSRF-Token: other").is(403, "X-CSRF-Token")
	s.send("POST /a", nil, "Cookie: session=auditor").is(403, "X-CSRF-Token")

	s.send("POST /unsaid", nil, "X-API-Key: ingest").is(401, "missing or wrong")
	s.send("POST /unsaid", nil, "Cookie: session=auditor", "X-CSRF-Token: csrf").is(403, "needs a service key")
}

func TestTheCallerIsJudgedBeforeTheInput(t *testing.T) {
	s := newSite(t, roomy())
	guard := func(*api.Call) error { return fault.Conflict("guarded") }
	api.Handle(s.API, api.Route{Method: http.MethodPost, Path: "/a", Need: api.AnyUser, Guard: guard}, echo)
	api.Handle(s.API, api.Route{Method: http.MethodGet, Path: "/a", Need: api.AnyUser}, succeed)
	const viewer = "Authorization: Bearer viewer"

	s.send("POST /a", strings.NewReader("{")).is(401, "missing or wrong")
	s.send("POST /a", strings.NewReader("{"), viewer).is(409, "guarded")
	s.ReadOnly = true
	s.send("POST /a", strings.NewReader("{"), viewer).is(403, "read-only")
	s.send("GET /a", nil, viewer).is(200, "done")
}
