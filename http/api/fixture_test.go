package api_test

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/platform/fault"
)

// credentials takes a role's name as a token or a cookie, and a scope's as a key.
type credentials struct{}

func (credentials) Key(_ context.Context, key string) (auth.Principal, error) {
	return auth.Principal{Actor: auth.Actor{Kind: auth.KindKey}, Scopes: []auth.Scope{auth.Scope(key)}}, nil
}

func (credentials) Token(_ context.Context, token string) (auth.Principal, error) {
	if !slices.Contains([]string{"viewer", "auditor", "analyst"}, token) {
		return auth.Principal{}, fault.Unauthenticated("the token is wrong")
	}
	return auth.Principal{Actor: auth.Actor{Kind: auth.KindUser}, Role: auth.Role(token)}, nil
}

func (c credentials) Session(ctx context.Context, cookie string) (auth.Principal, string, error) {
	by, err := c.Token(ctx, cookie)
	return by, "csrf", err
}

// site is one API, whose calls go straight to its router.
type site struct {
	*api.API
	t   *testing.T
	log *strings.Builder
}

func roomy() api.Limits {
	return api.Limits{
		Requests: 500, Uploads: 1, Exports: 1, Logins: 1, Streams: 1, JSONBytes: 1 << 20, AnswerBytes: 1 << 20,
		QueueWait: time.Minute, Stall: time.Minute, MinRate: 1 << 10,
	}
}

func newSite(t *testing.T, limits api.Limits) site {
	log := &strings.Builder{}
	shared := &api.Shared{
		Identify: credentials{}, Logger: slog.New(slog.NewTextHandler(log, nil)), Document: api.NewDocument("test"),
		JSONBytes: 256 << 10, JSONDepth: 4, Capacity: api.NewCapacity(limits), Draining: t.Context(),
	}
	return site{t: t, log: log, API: api.New(shared, "", api.Dialect{
		Invalid: http.StatusUnprocessableEntity, Unauthenticated: http.StatusUnauthorized, Service: true,
		Body: func(_ int, message string) any { return api.Detail{Detail: message} },
	})}
}

func open(method, path string) api.Route { return api.Route{Method: method, Path: path, Open: true} }

func succeed(*api.Call, api.None) (string, error) { return "done", nil }

type answer struct {
	*httptest.ResponseRecorder
	t    *testing.T
	call string
}

// send takes a call such as "GET /a?b=1", and headers such as "X-API-Key: ingest".
func (s site) send(call string, body io.Reader, headers ...string) answer {
	method, target, _ := strings.Cut(call, " ")
	request := httptest.NewRequestWithContext(s.t.Context(), method, target, body)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Add(name, value)
	}
	recorder := httptest.NewRecorder()
	s.Router().ServeHTTP(recorder, request)
	return answer{recorder, s.t, call}
}

func (a answer) is(status int, holding string) answer {
	a.t.Helper()
	if a.Code != status || !strings.Contains(a.Body.String(), holding) {
		a.t.Errorf("%s: got %d %.300s, want %d with %s", a.call, a.Code, a.Body, status, holding)
	}
	return a
}

func (a answer) has(header, want string) answer {
	a.t.Helper()
	if got := a.Header().Get(header); got != want {
		a.t.Errorf("%s: %s is %q, want %q", a.call, header, got, want)
	}
	return a
}
