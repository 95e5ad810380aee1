package features

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/custody/custody/events/embedded"
	"github.com/custody/custody/internal/storage/blob"
	"github.com/custody/custody/internal/testkit/harness"
)

type serverSteps struct {
	*world
	eventStore *embedded.Server
	blobs      string
}

func (w *world) StepsServer(sc scenarioContext) {
	s := &serverSteps{world: w}
	sc.Step(`^a server of its own$`, func() { w.serve(w.newServer()) })
	sc.Step(`^a server started with `+quoted+`$`, func(settings string) { w.serve(configure(w.newServer(), settings)) })
	sc.Step(`^a server with its private Postgres$`, func() {
		w.serve(&harness.Server{Binary: w.server.Binary, Data: filepath.Join(w.tempDir(), "not", "yet")})
	})
	sc.Step(`^a server with a separate event store$`, s.withEventStore)
	sc.Step(`^a server with a certificate$`, s.withCertificate)
	sc.Step(`^a server that keeps its blobs elsewhere$`, func() {
		s.blobs = w.tempDir()
		w.serve(configure(w.newServer(), "--blob-url "+s.blobs))
	})
	sc.Step(`^a second process on the same database, where `+quoted+` is `+quoted+`$`, s.secondProcess)
	sc.Step(`^the server is stopped$`, func() { w.must(retire(w.server)) })
	sc.Step(`^the server is started again$`, func() { w.must(w.server.Start(w.ctx)) })
	sc.Step(`^the server is restarted(?: with `+quoted+`)?$`, func(settings string) {
		w.must(retire(w.server))
		w.must(configure(w.server, settings).Start(w.ctx))
	})
	sc.Step(`^the event store goes down$`, func() {
		w.must(s.eventStore.Close())
		s.eventStore = nil
		w.later(w.server.Stop)
	})

	sc.Step(`^the log names the event store as `+quoted+`$`, func(kind string) {
		w.require(len(w.server.Log.Find("event_store", kind)) > 0, "the log does not name %s:\n%s", kind, w.server.Log.Tail())
	})
	sc.Step(`^the generated credentials were shown once, and are kept for the owner alone$`, s.credentialsKept)
	sc.Step(`^the built-in keys are `+quoted+` and `+quoted+`$`, s.builtInKeys)
	sc.Step(`^it is served over HTTPS$`, func() {
		w.require(strings.HasPrefix(w.server.URL(), "https://"), "the address is %s", w.server.URL())
	})
	sc.Step(`^the body is among those blobs$`, s.bodyIsABlob)
	sc.Step(`^a server told to log as text writes no JSON$`, s.logsAsText)
	sc.Step(`^a server started with `+quoted+` stops at once, naming `+quoted+`$`, func(settings, naming string) {
		server := configure(w.newServer(), settings)
		w.later(server.Stop)
		w.require(server.Start(w.ctx) != nil, "the server started")
		w.require(strings.Contains(server.Log.String(), naming), "want %q named, but it said:\n%s", naming, server.Log.Tail())
	})
	sc.Step(`^the page loads nothing from elsewhere$`, func() {
		foreign := regexp.MustCompile(`(src|href)=["']?(https?:)?//\S+`).Find(w.last.Body)
		w.require(foreign == nil && strings.Contains(string(w.last.Body), "swagger"), "want Swagger UI from the server itself, but found %s in %s", foreign, w.last)
	})
	sc.Step(`^the metrics show no parked event$`, func() {
		w.require(slices.Contains(strings.Split(string(w.last.Body), "\n"), "custody_parked_events 0"), "%s", w.last.Body)
	})

	w.deed("ask whether the server is alive", http.MethodGet, "/healthz", nil)
	w.deed("ask whether the server is ready", http.MethodGet, "/readyz", nil)
	w.deed("read the API documentation", http.MethodGet, "/api/docs", nil)
	w.deed("read the metrics", http.MethodGet, "/metrics", nil)
}

// newServer is a new installation, not yet started.
func (w *world) newServer() *harness.Server {
	return &harness.Server{Binary: w.server.Binary, Data: w.tempDir(), PostgresURL: w.databaseWithTables()}
}

// configure replaces a server's settings, in which NAME=value is a variable and all else a flag.
func configure(server *harness.Server, settings string) *harness.Server {
	if settings != "" {
		server.Args, server.Env = nil, nil
	}
	for _, word := range strings.Fields(settings) {
		if strings.Contains(word, "=") && !strings.HasPrefix(word, "-") {
			server.Env = append(server.Env, word)
		} else {
			server.Args = append(server.Args, word)
		}
	}
	return server
}

// serve starts a server and moves the scenario from the shared one to it.
func (w *world) serve(server *harness.Server) {
	w.must(server.Start(w.ctx))
	w.later(func() error { return retire(server) })
	w.server, w.callers = server, map[string]*caller{"nobody": {Client: server.Client()}}
}

// withEventStore plays EventStoreDB with the embedded store, run outside the server on a database of its own.
func (s *serverSteps) withEventStore() {
	var err error
	s.eventStore, err = embedded.Start(s.ctx, s.database(), slog.New(slog.DiscardHandler))
	s.must(err)
	s.later(func() error {
		if s.eventStore == nil {
			return nil
		}
		return s.eventStore.Close()
	})
	server := s.newServer()
	server.Args = []string{"--eventstore-url", s.eventStore.URL()}
	s.serve(server)
}

// withCertificate borrows the standard library's test certificate, and a client that trusts it.
func (s *serverSteps) withCertificate() {
	lender := httptest.NewTLSServer(http.NotFoundHandler())
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	s.must(err)
	server, dir := s.newServer(), s.tempDir()
	for flag, block := range map[string]*pem.Block{
		"tls-cert": {Type: "CERTIFICATE", Bytes: lender.Certificate().Raw},
		"tls-key":  {Type: "PRIVATE KEY", Bytes: key},
	} {
		s.must(os.WriteFile(filepath.Join(dir, flag), pem.EncodeToMemory(block), 0o600))
		server.Args = append(server.Args, "--"+flag, filepath.Join(dir, flag))
	}
	server.Transport = lender.Client().Transport
	s.serve(server)
}

func (s *serverSteps) secondProcess(name, there string) {
	second := &harness.Server{Binary: s.server.Binary, Data: s.server.Data, PostgresURL: s.server.PostgresURL}
	s.must(second.Start(s.ctx))
	s.later(func() error { return retire(second) })
	moved := *s.as(name)
	moved.Client = moved.At(second)
	s.callers[there] = &moved
}

func (s *serverSteps) credentialsKept() {
	for _, name := range []string{harness.AdminPassword, harness.IntakeKey, harness.RedTeamKey} {
		secret, err := s.server.Secret(name)
		s.must(err)
		file, err := os.Stat(s.server.SecretPath(name))
		s.must(err)
		s.require(file.Mode().Perm() == 0o600, "%s has mode %s", name, file.Mode())
		shown := strings.Count(s.server.Stdout.String()+s.server.Log.String(), secret)
		s.require(shown == 1, "%s was shown %d times", name, shown)
	}
}

func (s *serverSteps) builtInKeys(intake, redTeam string) {
	for name, file := range map[string]string{intake: harness.IntakeKey, redTeam: harness.RedTeamKey} {
		key, err := s.server.Secret(file)
		s.must(err)
		s.callers[name] = &caller{Client: s.server.Client().WithKey(key), secret: key}
	}
}

func (s *serverSteps) bodyIsABlob() {
	stored, err := os.ReadFile(filepath.Join(s.blobs, blob.Key(sampleHashes(s.parcel.body)["sha256"])+".zst"))
	s.must(err)
	body, err := zstd.DecodeTo(nil, stored)
	s.require(err == nil && string(body) == string(s.parcel.body), "the blob holds %q: %v", body, err)
}

// logsAsText runs the binary itself, since the harness can follow none but a JSON log.
func (s *serverSteps) logsAsText() {
	var log harness.Output
	server := s.newServer()
	cmd := exec.CommandContext(s.ctx, server.Binary, "serve", "--listen", "127.0.0.1:0", "--log-format", "text", "--data", server.Data, "--postgres-url", server.PostgresURL)
	cmd.Stderr = &log
	s.must(cmd.Start())
	s.later(func() error { return errors.Join(cmd.Process.Signal(os.Interrupt), cmd.Wait()) })
	s.eventually("the server to say that it serves", func() bool { return strings.Contains(log.String(), "serving") })
	s.require(!strings.Contains(log.String(), `"msg"`), "the log is JSON:\n%s", log.Tail())
}
