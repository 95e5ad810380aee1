// Package api is what Custody's HTTP APIs share: declaring a route, admitting its caller,
// reading input as people really send it, and answering an error in the API's own form.
//
// A route is declared once, and that declaration is both the handler's guard and its
// OpenAPI description. A route admits no one unless it says whom.
package api

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"reflect"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-chi/chi/v5"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/access/session"
	"github.com/custody/custody/internal/platform/fault"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/queries"
)

// Shared is the part of the server that every API uses.
type Shared struct {
	// Identify resolves callers behind the fence, and IdentifyUrgently from the log alone.
	Identify, IdentifyUrgently Identifier
	// Queries places the moment that as_of names.
	Queries *queries.Queries
	// Requests keeps the requests that have an Idempotency-Key. Without it the header is ignored.
	Requests *session.Store
	// ReadOnly refuses every write that needs a credential.
	ReadOnly bool
	Logger   *slog.Logger
	Document *huma.OpenAPI
	// JSONBytes and JSONDepth limit a JSON request.
	JSONBytes input.Size
	JSONDepth int
	// Capacity bounds what is under way at once.
	Capacity *Capacity
	// TrustedProxies are the peers whose X-Forwarded-For is believed.
	TrustedProxies []netip.Prefix
	// Draining ends when the server begins to shut down. Streams and long waits end with it.
	Draining context.Context
}

// API is a group of routes under one prefix, with one form of error.
type API struct {
	*Shared
	router  chi.Router
	prefix  string
	dialect Dialect
}

// New returns an API on a router that is mounted at prefix.
func New(shared *Shared, prefix string, dialect Dialect) *API {
	a := &API{Shared: shared, router: chi.NewRouter(), prefix: prefix, dialect: dialect}
	a.router.NotFound(a.notFound)
	a.router.MethodNotAllowed(a.RefuseMethod)
	return a
}

// Router serves the API's routes.
func (a *API) Router() chi.Router { return a.router }

// Prefix is where the router is mounted. That of the root is empty.
func (a *API) Prefix() string { return a.prefix }

// Route declares one operation.
type Route struct {
	// Method and Path, which is below the API's prefix, in chi's notation.
	Method, Path string
	Tag, Summary string
	// Status is that of success; 200 if unset.
	Status int

	// Open admits everyone. Otherwise Need admits the users who hold it, and Scope the keys that have it.
	Open  bool
	Need  auth.Permission
	Scope auth.Scope
	// ForAppliances also takes a key in every way that a firewall may send it: as X-API-Key, the bearer or the password of Basic.
	ForAppliances bool
	// PresentOnly refuses as_of on a read whose answer is not from the read models alone.
	PresentOnly bool
	// OnlyReads marks a POST that records nothing. It takes as_of, and a replay answers it.
	OnlyReads bool
	// IgnoresKey marks a POST that takes no Idempotency-Key. Nor does one that is Open, OnlyReads or Urgent.
	IgnoresKey bool
	// ReadsBack marks a GET that records something, and whose queries must then see it.
	ReadsBack bool
	// Urgent admits without waiting for the read models.
	Urgent bool
	// Guard may refuse an admitted call before its input is read.
	Guard func(*Call) error

	// BodyBytes replaces the limit on a JSON request, and BodySetting is then the flag that sets it.
	BodyBytes   input.Size
	BodySetting string
	// Consumes and Produces name the media types of a route that reads or writes the body itself.
	Consumes, Produces []string
	// Unhurried lifts the time limit, for uploads, streams and calls that wait for a job.
	Unhurried bool
	// Load is the bound that the calls count against.
	Load Load
}

func (r Route) reads() bool { return r.Method == http.MethodGet || r.OnlyReads }

// AnyUser as a route's Need admits every user, whatever the role.
const AnyUser auth.Permission = "any user"

const timeLimit = 60 * time.Second

// Call is one admitted request. It is also the request's context.
type Call struct {
	context.Context
	Caller
	Request *http.Request
	Writer  http.ResponseWriter
	// Status starts as the route's; a handler may change it.
	Status int

	api      *API
	route    Route
	permits  permits
	keyed    *keyed
	answered bool
	// drained is set once the body has been read to its end.
	drained bool
}

// None is the input of a route that takes nothing, or the output of one that answers without a body.
type None struct{}

// Written is the output of a handler that has written the response itself.
type Written struct{}

// Handle adds a route. In is a struct whose fields are bound as [bind] describes; Out is sent as JSON.
// It panics if a tag of In would show a constraint that nothing enforces.
func Handle[In, Out any](a *API, route Route, handler func(*Call, In) (Out, error)) {
	if route.Status == 0 {
		route.Status = http.StatusOK
	}
	if err := checkTags(reflect.TypeFor[In]()); err != nil {
		panic(fmt.Errorf("%s %s: %w", route.Method, a.prefix+route.Path, err))
	}
	describe[In, Out](a, route)
	inputs := fieldsOf(reflect.TypeFor[In]())
	respond := func(w http.ResponseWriter, r *http.Request) {
		ctx := commands.InRequest(r.Context())
		if route.reads() && !route.ReadsBack {
			ctx = queries.Arrived(ctx)
		}
		if !route.Unhurried {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, timeLimit)
			defer cancel()
		}
		c := &Call{Context: ctx, Request: r, Writer: w, Status: route.Status, api: a, route: route}
		if route.Unhurried {
			c.writeBy(time.Time{})
		}
		defer markBusy(r).markIdle()
		defer c.releaseAll()
		defer c.settleKey()
		defer c.recoverPanic()

		if out, err := serve(c, inputs, handler); err != nil {
			w.Header().Del("ETag") // a refusal shows no state
			c.fail(err)
		} else {
			c.reply(out)
		}
	}
	a.router.MethodFunc(route.Method, route.Path, respond)
	if bare := strings.TrimSuffix(route.Path, "/"); a.dialect.SlashOptional && bare != "" {
		a.router.MethodFunc(route.Method, bare, respond)
	}
	if route.Open && route.Method == http.MethodGet {
		a.router.Head(route.Path, respond) // uptime monitors ask this way
	}
}

func serve[In, Out any](c *Call, inputs inputFields, handler func(*Call, In) (Out, error)) (out Out, err error) {
	if err := c.acquireRequest(); err != nil {
		return out, err
	}
	if err := c.admit(c.route); err != nil {
		return out, err
	}
	if c.api.ReadOnly && !c.route.Open && !c.route.reads() {
		return out, fault.Forbidden("this is a replay, which is read-only")
	}
	if c.route.Guard != nil {
		if err := c.route.Guard(c); err != nil {
			return out, err
		}
	}
	if err := c.readKey(); err != nil {
		return out, err
	}
	var in In
	if err := bind(c, inputs, &in); err != nil {
		return out, err
	}
	if err := c.claimKey(); err != nil || c.answered {
		return out, err
	}
	if err := c.awaitTurn(); err != nil {
		return out, err
	}
	return handler(c, in)
}

// ReadOnly reports whether the server refuses every write.
func (c *Call) ReadOnly() bool { return c.api.ReadOnly }

// UntilDraining returns the call's context, ended early when the server begins to shut down.
func (c *Call) UntilDraining() (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(c.Context)
	stop := context.AfterFunc(c.api.Draining, cancel)
	return ctx, func() { stop(); cancel() }
}

// WhyNotAwaited words the error that ended a wait under [Call.UntilDraining].
func (c *Call) WhyNotAwaited(err error) string {
	if c.api.Draining.Err() != nil {
		return "the server is stopping"
	}
	return fault.Message(err)
}
