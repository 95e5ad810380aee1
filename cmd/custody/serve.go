package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/custody/custody/commands/ingest"
	"github.com/custody/custody/commands/work"
	"github.com/custody/custody/http/access"
	"github.com/custody/custody/http/api"
	"github.com/custody/custody/internal/platform/input"
	"github.com/custody/custody/projections"
	"github.com/custody/custody/queries"
)

// drainLimit is how long requests under way may take to finish at shutdown.
const drainLimit = 15 * time.Second

type serveCommand struct {
	Listen       string    `default:"127.0.0.1:8000" help:"Address to listen on."`
	TLSCert      string    `name:"tls-cert" and:"tls" placeholder:"FILE" help:"Serve HTTPS with this certificate chain."`
	TLSKey       string    `name:"tls-key" and:"tls" placeholder:"FILE" help:"The certificate's private key."`
	TrustedProxy []network `placeholder:"CIDR" help:"Believe X-Forwarded-For from these addresses or ranges."`
	Workers      *int      `placeholder:"N" help:"Jobs of each kind to run at once (default: the number of cores; 0 runs none)."`
	ReplayPast   bool      `help:"Answer as_of by replaying the log, which is slow and checks it, instead of from the past that the read models keep."`

	Witness []witnessFlag `placeholder:"URL=KEY" help:"Have this C2SP witness cosign the log, at most once a minute. Repeat it."`

	Stores   storeFlags    `embed:""`
	SignOn   signOnFlags   `embed:"" group:"Single sign-on"`
	Limits   limitFlags    `embed:"" group:"Limits"`
	Capacity capacityFlags `embed:"" group:"Capacity"`
	Outbound outboundFlags `embed:"" group:"Calls that Custody makes"`
	Samples  sampleFlags   `embed:"" group:"Samples"`
	Rules    ruleFlags     `embed:"" group:"Rules"`
	Logs     logFlags      `embed:"" group:"Logs and alerts"`
	Alerts   alertFlags    `embed:"" group:"Logs and alerts"`
	RedTeam  redTeamFlags  `embed:"" group:"Red team"`
}

type limitFlags struct {
	LoginRate         int        `default:"10" help:"Logins a minute from one address."`
	MinPasswordLength int        `default:"8" help:"Fewest characters in a password."`
	MaxJSONSize       input.Size `name:"max-json-size" default:"1MiB" help:"Largest JSON request."`
	MaxJSONDepth      int        `name:"max-json-depth" default:"64" help:"Deepest JSON nesting."`
	MaxIngestSize     input.Size `default:"256MiB" help:"Largest ingest body or batch of logs, once unpacked."`
	MaxIngestObjects  int        `default:"1000000" help:"Most objects in an ingest body."`
	MaxObjectSize     input.Size `default:"16MiB" help:"Largest STIX object."`
}

// Validate is called by the flag parser.
func (c *serveCommand) Validate() error {
	l := c.Limits
	switch {
	case c.Workers != nil && *c.Workers < 0:
		return errors.New("--workers must be 0 or more")
	case c.Alerts.MaxAlerts < 1:
		return errors.New("--max-alerts must be 1 or more")
	case l.LoginRate < 1:
		return errors.New("--login-rate must be 1 or more")
	case l.MinPasswordLength < 1 || l.MinPasswordLength > 1024:
		return errors.New("--min-password-length must be from 1 to 1024")
	case l.MaxJSONDepth < 4 || l.MaxJSONDepth > ingest.MaxDepth:
		return fmt.Errorf("--max-json-depth must be from 4 to %d", ingest.MaxDepth)
	case min(l.MaxJSONSize, l.MaxIngestSize, l.MaxObjectSize) < 1 || l.MaxIngestObjects < 1:
		return errors.New("--max-json-size, --max-ingest-size, --max-object-size and --max-ingest-objects must be 1 or more")
	}
	return errors.Join(c.SignOn.validate(), c.Capacity.validate(), c.Outbound.validate(), validateWitnesses(c.Witness))
}

// mode is what differs between a server and a replay.
type mode struct {
	// guest is set in a replay, which is read-only and knows no other login.
	guest      *access.Guest
	checkpoint func(context.Context) ([]byte, error)
	// ready, if set, is called once requests are served.
	ready func(url string)
}

// Run serves until the context ends, then drains.
func (c *serveCommand) Run(ctx context.Context) error { return c.run(ctx, startLive) }

// startLive starts a server on its own log.
func startLive(ctx context.Context, s *stores) (context.Context, mode, error) {
	if s.borrowed {
		return nil, mode{}, fmt.Errorf(
			"another process is using the private Postgres in %s; to run several, give them one --postgres-url",
			s.dir.Path(),
		)
	}
	alive, err := s.project(ctx)
	if err != nil {
		return nil, mode{}, err
	}
	if err := s.openLedger(alive, s.newSigningKey); err != nil {
		return nil, mode{}, err
	}
	return alive, mode{checkpoint: s.sealer.Checkpoint}, nil
}

// run serves the stores once start has made them ready. The context that start returns ends if they fail.
func (c *serveCommand) run(ctx context.Context, start func(context.Context, *stores) (context.Context, mode, error)) error {
	// A taken port or a bad certificate should show before anything is created.
	listener, url, err := c.listen(ctx)
	if err != nil {
		return err
	}
	defer listener.Close()

	s, err := c.Stores.open(ctx)
	defer s.close()
	if err != nil {
		return err
	}
	var past *projections.Past
	if c.ReplayPast {
		past = projections.NewPast(s.projector)
		s.queries = queries.New(s.pool, s.store.Log, s.blobs, s.projector, past)
	}
	s.queries.LimitExports(c.Capacity.MaxExportMemory, c.Capacity.QueueWait)
	alive, mode, err := start(ctx, s)
	if err != nil {
		return err
	}
	group, running := errgroup.WithContext(alive)
	app, err := c.wire(running, s, mode, url)
	if err != nil {
		return err
	}
	if past != nil {
		app.loops = append(app.loops, past.Run)
	}
	withdraw, err := c.announce(s.dir, url)
	if err != nil {
		return fmt.Errorf("record the server's URL in the data folder: %w", err)
	}
	defer withdraw()

	server := &http.Server{
		Handler: app.handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		// This bounds the pages and their files. A route sets deadlines of its own.
		WriteTimeout: 2 * time.Minute,
		// Uploads that wait their turn must not use up the window that their connection shares.
		HTTP2: &http.HTTP2Config{
			MaxConcurrentStreams: 100, MaxReceiveBufferPerStream: 256 << 10,
			MaxReceiveBufferPerConnection: 100 * 256 << 10,
		},
		ErrorLog: slog.NewLogLogger(s.logger.Handler(), slog.LevelWarn),
	}
	api.LimitConnections(server, c.Capacity.MaxConnections)
	workers := c.workers()
	group.Go(func() error {
		return work.Run(running, work.Config{
			Store: s.store, Blobs: s.blobs, Queue: s.queries, Projector: s.projector,
			Workers: workers, Logger: s.logger, Metrics: app.apis.Metrics,
		}, app.jobs...)
	})
	for _, loop := range app.loops {
		group.Go(func() error { return loop(running) })
	}
	group.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	s.logger.Info("serving", "url", url, "docs", url+"/api/docs", "workers", workers)
	if mode.ready != nil {
		mode.ready(url)
	}

	<-running.Done()
	withdraw() // before the port is given up
	s.logger.Info("stopping")
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainLimit)
	defer cancel()
	if server.Shutdown(drain) != nil {
		_ = server.Close() // what is still open has had its time
	}
	if err := group.Wait(); err != nil || ctx.Err() != nil {
		return err
	}
	return context.Cause(alive)
}

func (c *serveCommand) workers() int { return *cmp.Or(c.Workers, new(runtime.GOMAXPROCS(0))) }

func (c *serveCommand) listen(ctx context.Context) (listener net.Listener, url string, err error) {
	var config *tls.Config
	if c.TLSCert != "" {
		pair, err := tls.LoadX509KeyPair(c.TLSCert, c.TLSKey)
		if err != nil {
			return nil, "", fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		config = &tls.Config{
			Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12, NextProtos: []string{"h2", "http/1.1"},
		}
	}
	if listener, err = new(net.ListenConfig).Listen(ctx, "tcp", c.Listen); err != nil {
		return nil, "", fmt.Errorf("--listen: %w", err)
	}
	if config != nil {
		return tls.NewListener(listener, config), "https://" + listener.Addr().String(), nil
	}
	return listener, "http://" + listener.Addr().String(), nil
}

// network is an address range in a flag. A bare address is a range of one.
type network netip.Prefix

func (n *network) UnmarshalText(text []byte) error {
	value := strings.TrimSpace(string(text))
	if address, err := netip.ParseAddr(value); err == nil {
		value = fmt.Sprintf("%s/%d", address, address.BitLen())
	}
	prefix, err := netip.ParsePrefix(value)
	if err != nil {
		return fmt.Errorf("%q is neither an address nor a range such as 192.0.2.0/24", text)
	}
	*n = network(prefix)
	return nil
}
