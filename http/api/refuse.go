package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"
	"strings"

	"github.com/go-chi/chi/v5"

	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/limiter"
)

// Dialect is how one API words its refusals, and whom it admits.
type Dialect struct {
	// Invalid is the status for a bad body or parameter, Unauthenticated for a missing or wrong credential.
	Invalid, Unauthenticated int
	// Body makes the error body. It is also called once to describe it.
	Body func(status int, message string) any
	// Service marks an API for programs. It takes keys, and a cookie only with the CSRF header, on reads too.
	Service bool
	// Basic takes a key or a token alike, as the bearer or as the password of Basic authentication.
	Basic bool
	// MediaType is that of every JSON answer; application/json if unset.
	MediaType string
	// SlashOptional also serves each route without its final slash.
	SlashOptional bool
}

func (d Dialect) mediaType() string { return cmp.Or(d.MediaType, "application/json") }

// Detail is the error body of the workbench, audit and red team APIs.
type Detail struct {
	Detail string `json:"detail"`
}

// Problem is the error body of the sample and ingest APIs.
type Problem struct {
	Error string `json:"error"`
}

func (c *Call) fail(err error) {
	if errors.Is(err, context.DeadlineExceeded) && fault.KindOf(err) == fault.KindInternal {
		err = fault.Unavailable(err, "the request took too long")
	}
	status := c.api.status(fault.KindOf(err))
	busy := errors.Is(err, limiter.ErrBusy)
	if unread := c.Request.ContentLength != 0 && !c.drained; (busy || unread) && c.Request.ProtoMajor == 1 {
		// To keep the connection, net/http would wait for the rest of the body before it answers.
		c.Writer.Header().Set("Connection", "close")
	}
	if status >= http.StatusInternalServerError && !busy && c.Request.Context().Err() == nil { // a flood must not fill the log
		c.api.Logger.Error("request failed", "method", c.Request.Method,
			"route", chi.RouteContext(c.Request.Context()).RoutePattern(), "status", status, "error", err)
	}
	if header := c.Writer.Header(); header.Get("Retry-After") == "" &&
		(status == http.StatusServiceUnavailable || status == http.StatusTooManyRequests) {
		header.Set("Retry-After", "2")
	}
	// A browser whose login has ended would answer the challenge with a dialog over the UI.
	if status == http.StatusUnauthorized && c.api.takesBasic(c.route) && c.Request.Header.Get("Sec-Fetch-Dest") != "empty" {
		c.Writer.Header().Set("WWW-Authenticate", `Basic realm="Custody", Bearer realm="Custody"`)
	}
	c.api.refuse(c.Writer, status, fault.Message(err))
}

func (c *Call) recoverPanic() {
	switch cause := recover(); cause {
	case nil:
	case http.ErrAbortHandler:
		panic(cause)
	default:
		c.fail(fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
	}
}

func (a *API) status(kind fault.Kind) int {
	switch kind {
	case fault.KindInvalid:
		return a.dialect.Invalid
	case fault.KindUnauthenticated:
		return a.dialect.Unauthenticated
	case fault.KindForbidden:
		return http.StatusForbidden
	case fault.KindNotFound:
		return http.StatusNotFound
	case fault.KindConflict:
		return http.StatusConflict
	case fault.KindGone:
		return http.StatusGone
	case fault.KindStale:
		return http.StatusPreconditionFailed
	case fault.KindTooLarge:
		return http.StatusRequestEntityTooLarge
	case fault.KindThrottled:
		return http.StatusTooManyRequests
	case fault.KindUnavailable:
		return http.StatusServiceUnavailable
	default:
		return http.StatusInternalServerError
	}
}

func (a *API) refuse(w http.ResponseWriter, status int, message string) {
	body, _ := Marshal(a.dialect.Body(status, message)) // an error body is only strings
	w.Header().Del("Content-Disposition")
	w.Header().Set("Content-Type", a.dialect.mediaType())
	w.WriteHeader(status)
	_, _ = w.Write(body) // a client that has left needs no answer
}

func (a *API) notFound(w http.ResponseWriter, _ *http.Request) {
	a.refuse(w, http.StatusNotFound, "no such route; /api/docs lists them")
}

// RefuseMethod answers a method that the route does not take.
func (a *API) RefuseMethod(w http.ResponseWriter, r *http.Request) {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		if a.router.Match(chi.NewRouteContext(), method, cmp.Or(strings.TrimPrefix(r.URL.EscapedPath(), a.prefix), "/")) {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) == 0 {
		a.notFound(w, r)
		return
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	a.refuse(w, http.StatusMethodNotAllowed, "this route takes only "+strings.Join(allowed, ", "))
}
