package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/netip"
	"os"
	"strings"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/custody/custody/commands/alert"
	"github.com/custody/custody/commands/ingest"
	"github.com/custody/custody/commands/investigation"
	"github.com/custody/custody/commands/job"
	"github.com/custody/custody/commands/key"
	"github.com/custody/custody/commands/login"
	"github.com/custody/custody/commands/source"
	"github.com/custody/custody/commands/tenant"
	"github.com/custody/custody/commands/user"
	"github.com/custody/custody/commands/work"
	custodyhttp "github.com/custody/custody/http"
	"github.com/custody/custody/http/access"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/http/audit"
	ingestapi "github.com/custody/custody/http/ingest"
	"github.com/custody/custody/http/workbench"
	"github.com/custody/custody/internal/access/session"
	"github.com/custody/custody/internal/detection/rules"
	"github.com/custody/custody/internal/intel/stix"
	"github.com/custody/custody/internal/platform/outbound"
	"github.com/custody/custody/internal/samples/yara"
)

// application is what a server runs. Each area adds its routes and its kinds of job, in a file of its own.
type application struct {
	*stores
	mode
	investigations *investigation.Commands
	ingests        *ingest.Commands
	alerts         *alert.Commands
	triage         *alert.Triage
	ruleEngines    *rules.Engines
	yara           *yara.Engine
	outbound       *outbound.Client

	apis custodyhttp.APIs
	jobs []work.Kind
	// loops run beside the server, until the context ends.
	loops   []func(context.Context) error
	handler http.Handler
}

// wire builds the application by hand. Streams and long waits end with the context.
func (c *serveCommand) wire(ctx context.Context, s *stores, m mode, url string) (*application, error) {
	shared := &api.Shared{
		Queries: s.queries, Logger: s.logger, Document: api.NewDocument(version), Draining: ctx, ReadOnly: m.guest != nil,
		JSONBytes: c.Limits.MaxJSONSize, JSONDepth: c.Limits.MaxJSONDepth, Capacity: api.NewCapacity(c.Capacity.limits()),
		TrustedProxies: api.Map(c.TrustedProxy, func(n network) netip.Prefix { return netip.Prefix(n) }),
	}
	identity, err := c.wireAccess(ctx, s, m.guest, shared)
	if err != nil {
		return nil, err
	}
	app := &application{stores: s, mode: m, investigations: investigation.New(s.store, s.queries), outbound: c.Outbound.wire()}
	limits := stix.Limits{
		BodyBytes: c.Limits.MaxIngestSize, Objects: c.Limits.MaxIngestObjects,
		ObjectBytes: c.Limits.MaxObjectSize, Depth: c.Limits.MaxJSONDepth,
	}
	app.ingests = ingest.New(s.store, s.blobs, app.investigations, limits).Knowing(s.queries)
	app.jobs = []work.Kind{work.Ingest(app.ingests, s.queries, s.logger)}
	app.apis = custodyhttp.APIs{
		Metrics: prometheus.NewRegistry(),
		Root: []custodyhttp.Routes{&ingestapi.Ingest{
			Queries: s.queries, Ingests: app.ingests, Sources: source.New(s.store, s.blobs), BodyBytes: c.Limits.MaxIngestSize,
		}},
		Workbench: []custodyhttp.Routes{
			identity,
			&workbench.Workbench{Queries: s.queries, Investigations: app.investigations, Jobs: job.New(s.store)},
			&audit.Audit{Queries: s.queries, Checkpoint: m.checkpoint, KeepingBlobs: s.keepingBlobs()},
		},
	}
	app.loops = append(app.loops, s.shrinkWhenQuiet)
	if m.guest == nil {
		app.loops = append(app.loops, func(ctx context.Context) error {
			s.sealer.Run(ctx, s.projector.Advanced, s.logger)
			return nil
		})
	}
	app.wireWitnesses(c.Witness)
	app.wireAlerts(c.Alerts)
	app.wireNotebook()
	app.wireIntel()
	app.wireSources(limits)
	app.wireGraph()
	app.wireRetractions()
	app.wireWebhooks(cmp.Or(c.SignOn.origin(), url), c.Outbound.Timeout)
	app.wireGaps()
	app.wireReports()
	app.wireErasures(c.Logs.LogRetention, c.Samples.SampleRetention)
	app.wireTAXII(c.Limits.MaxIngestSize)
	if err := app.wireYARA(c.Rules); err != nil {
		return nil, err
	}
	if err := app.wireSamples(ctx, c.Samples, c.workers()); err != nil {
		return nil, err
	}
	if err := app.wireRules(ctx, c.Rules, c.workers()); err != nil {
		return nil, err
	}
	app.wireLogs(c.Logs, c.Limits.MaxIngestSize)
	app.wireSweeps(c.Logs)
	if err := app.wireRedTeam(ctx, c.RedTeam); err != nil {
		return nil, err
	}

	app.handler = custodyhttp.NewHandler(shared, app.apis)
	return app, nil
}

// wireAccess also makes what a first start needs: the user admin and the two built-in keys.
func (c *serveCommand) wireAccess(
	ctx context.Context, s *stores, guest *access.Guest, shared *api.Shared,
) (_ custodyhttp.Routes, err error) {
	a := &access.Access{
		Queries: s.queries, LoginRate: c.Limits.LoginRate, SignOn: c.SignOn.wire(s.logger),
		Users:   user.New(s.store, s.blobs, s.queries, user.Policy{MinPasswordLength: c.Limits.MinPasswordLength}),
		Tenants: tenant.New(s.store), Keys: key.New(s.store, s.queries), Logins: login.New(s.store),
	}
	if guest != nil {
		guest.Access, shared.Identify, shared.IdentifyUrgently = a, guest, guest
		return guest, nil
	}
	shared.Identify = access.Identity{Access: a, Principals: s.queries}
	shared.IdentifyUrgently = access.Identity{Access: a, Principals: s.queries.Direct()}
	if a.Sessions, err = session.Open(ctx, s.pool); err != nil {
		return nil, err
	}
	shared.Requests = a.Sessions
	_, err = a.Users.EnsureAdmin(ctx, func() (string, error) {
		return credential(s.dir, os.Stdout, "CUSTODY_ADMIN_PASSWORD", adminPasswordSecret, "Password of admin")
	})
	if err != nil {
		return nil, fmt.Errorf("create the user admin (CUSTODY_ADMIN_PASSWORD): %w", err)
	}
	if a.IntakeKey, err = credential(s.dir, os.Stdout, "INTAKE_API_KEY", intakeKeySecret, "INTAKE_API_KEY"); err != nil {
		return nil, err
	}
	if a.RedTeamKey, err = credential(s.dir, os.Stdout, "REDTEAM_API_KEY", redTeamKeySecret, "REDTEAM_API_KEY"); err != nil {
		return nil, err
	}
	// A header cannot carry the spaces or line end that a key from a file often has.
	a.IntakeKey, a.RedTeamKey = strings.TrimSpace(a.IntakeKey), strings.TrimSpace(a.RedTeamKey)
	return a, nil
}
