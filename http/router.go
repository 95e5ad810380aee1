// Package http mounts Custody's APIs on one handler.
//
// The APIs are siblings, each with its own form of error. Nothing checks credentials at the
// root and there is no catch-all: every route says for itself whom it admits.
package http

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/go-chi/chi/v5"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/swaggest/swgui/v5emb"

	"github.com/custody/custody/http/api"
	"github.com/custody/custody/http/taxii"
	"github.com/custody/custody/http/ui"
)

// Routes is a group of routes that adds itself to an API.
type Routes interface{ Mount(*api.API) }

// APIs are the groups of routes under each prefix.
type APIs struct {
	// Root is for programs that deliver; Workbench is /api, RedTeam /api/v1, and TAXII /taxii2.
	Root, Workbench, RedTeam, TAXII []Routes
	// Metrics, if set, is the registry that /metrics serves, so that other layers can add to it.
	Metrics *prometheus.Registry
}

// NewHandler returns the whole server.
func NewHandler(shared *api.Shared, apis APIs) http.Handler {
	metrics := newMetrics(shared.Queries, apis.Metrics)

	root := api.New(shared, "", api.Dialect{
		Invalid: http.StatusBadRequest, Unauthenticated: http.StatusUnauthorized, Service: true,
		Body: func(status int, message string) any {
			if status == http.StatusUnauthorized {
				message = "unauthorized"
			}
			return api.Problem{Error: message}
		},
	})
	mount(root, append(apis.Root, health{shared.Queries}, metrics)...)

	detail := func(_ int, message string) any { return api.Detail{Detail: message} }
	redTeam := api.New(shared, "/api/v1", api.Dialect{
		Invalid: http.StatusUnprocessableEntity, Unauthenticated: http.StatusForbidden, Service: true, Body: detail,
	})
	mount(redTeam, apis.RedTeam...)

	workbench := api.New(shared, "/api", api.Dialect{
		Invalid: http.StatusUnprocessableEntity, Unauthenticated: http.StatusUnauthorized, Body: detail,
	})
	mount(workbench, apis.Workbench...)
	mountDocs(workbench)

	sharing := api.New(shared, taxii.Prefix, taxii.Dialect())
	mount(sharing, apis.TAXII...)

	all := []*api.API{sharing, redTeam, workbench, root} // the longest prefix first
	router := chi.NewRouter()
	router.Use(metrics.observe, securityHeaders, shared.Capacity.LimitUnreadBodies)
	// chi stops here at a method that it does not know.
	router.MethodNotAllowed(func(w http.ResponseWriter, r *http.Request) {
		all[slices.IndexFunc(all, func(a *api.API) bool { return strings.HasPrefix(r.URL.Path, a.Prefix()) })].RefuseMethod(w, r)
	})
	for _, a := range all {
		router.Mount(cmp.Or(a.Prefix(), "/"), a.Router())
	}
	page := ui.Handler()
	for _, method := range []string{http.MethodGet, http.MethodHead} {
		router.Method(method, ui.Prefix, page)
		router.Method(method, ui.Prefix+"/*", page)
		router.Method(method, "/", http.RedirectHandler(ui.Prefix, http.StatusFound))
	}
	return router
}

func mount(a *api.API, groups ...Routes) {
	for _, group := range groups {
		group.Mount(a)
	}
}

// mountDocs serves the OpenAPI document, and Swagger UI from the binary itself.
func mountDocs(a *api.API) {
	api.Handle(a, api.Route{
		Method: http.MethodGet, Path: "/openapi.json", Tag: "Server", Summary: "This document", Open: true,
	}, func(*api.Call, api.None) (api.Lazy, error) {
		return a.Document.MarshalJSON, nil
	})
	ui := v5emb.New("Custody", "/api/openapi.json", "/api/docs/")
	a.Router().Get("/docs", ui.ServeHTTP)
	a.Router().Get("/docs/*", ui.ServeHTTP)
}

// securityHeaders keeps browsers from running, framing or caching what is answered.
func securityHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("X-Frame-Options", "DENY")
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}
