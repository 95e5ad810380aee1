package runner

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/custody/custody/commands"
	"github.com/custody/custody/commands/job"
	"github.com/custody/custody/events"
	"github.com/custody/custody/events/embedded"
	"github.com/custody/custody/events/eventlog"
	"github.com/custody/custody/internal/access/auth"
	"github.com/custody/custody/internal/storage/postgres"
	"github.com/custody/custody/internal/storage/postgres/pgtest"
	"github.com/custody/custody/projections"
	"github.com/custody/custody/queries"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Run(m)) }

const (
	shortLease = 300 * time.Millisecond
	// longLease outlasts a test, so nothing under it is owed to a renewal, an expiry or the poll.
	longLease = time.Hour
)

var owner = user("ada", "acme", auth.Analyst)

func user(name, tenant string, role auth.Role) auth.Principal {
	return auth.Principal{Actor: auth.Actor{Kind: auth.KindUser, ID: name, Name: name}, Tenant: tenant, Role: role}
}

// site is an embedded event store, the read models over it, and any number of workers.
type site struct {
	*testing.T
	ctx       context.Context
	log       *eventlog.Log
	pool      *pgxpool.Pool
	store     *commands.Store
	projector *projections.Projector
	queries   *queries.Queries
	jobs      *job.Commands
}

func newSite(t *testing.T) *site {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	t.Cleanup(cancel)
	s, url, logger := &site{T: t, ctx: ctx}, pgtest.URL(t), slog.New(slog.DiscardHandler)

	server, err := embedded.Start(ctx, url, logger)
	s.must(err)
	t.Cleanup(func() { s.must(server.Close()) })
	s.log, err = eventlog.Open(server.URL(), logger)
	s.must(err)
	t.Cleanup(func() { s.must(s.log.Close()) })
	s.pool, err = postgres.Connect(ctx, url, projections.SessionSettings(), 6)
	s.must(err)
	t.Cleanup(s.pool.Close)

	s.store = commands.NewStore(s.log, s.log.Reader())
	s.projector = projections.New(s.pool, s.log.Reader(), nil, logger)
	s.queries, s.jobs = queries.New(s.pool, s.log.Reader(), nil, s.projector, nil), job.New(s.store)
	s.must(s.projector.Prepare(ctx))
	s.background(s.projector.Run)
	t.Cleanup(func() {
		var parked int
		s.must(s.pool.QueryRow(context.Background(), `SELECT count(*) FROM parked`).Scan(&parked))
		if parked > 0 {
			t.Errorf("%d events were parked", parked)
		}
	})
	return s
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// background runs until the test ends, or until the returned function is called, which waits for it.
func (s *site) background(run func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(s.ctx)
	result := make(chan error)
	go func() { result <- run(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-result; err != nil {
			s.Error(err)
		}
	})
	s.Cleanup(stop)
	return stop
}

func (s *site) config(lease time.Duration) Config {
	return Config{
		Store: s.store, Queue: s.queries, Projector: s.projector, Workers: 1,
		Logger: slog.New(slog.DiscardHandler), lease: lease, poll: lease / 8,
	}
}

type handler = func(context.Context, *Job) (Done, error)

// work starts what one process would, with a handler for the jobs of [site.request].
func (s *site) work(c Config, run handler) (stop func()) {
	return s.background(func(ctx context.Context) error { return Run(ctx, c, Kind{Name: events.KindIngest, Run: run}) })
}

func (s *site) request() (jobID string) {
	s.Helper()
	jobID = uuid.NewString()
	s.requestOn(events.IngestStream(jobID), owner, jobID)
	return jobID
}

func (s *site) requestOn(stream string, by auth.Principal, jobID string) {
	s.Helper()
	_, err := s.store.Append(s.ctx, by, stream, eventlog.NoStream, events.IngestRequested{IngestID: uuid.NewString(), JobID: jobID})
	s.must(err)
}

// requestAs queues a job as an event of another kind or priority would.
func (s *site) requestAs(kind string, priority int) (jobID string) {
	s.Helper()
	jobID = s.request()
	s.poll(jobID)
	_, err := s.pool.Exec(s.ctx, `UPDATE job SET kind = $2, priority = $3
		WHERE id = $1 AND set_config('custody.moment', _since::text, true) <> ''`, jobID, kind, priority)
	s.must(err)
	return jobID
}

func (s *site) poll(jobID string) queries.Job {
	s.Helper()
	polled, err := s.queries.Job(s.ctx, owner, jobID)
	s.must(err)
	return polled
}

// ends waits for the job's end, checks its status, and returns the job.
func (s *site) ends(jobID, status string) queries.Job {
	s.Helper()
	for range s.queries.WatchJob(s.ctx, s.poll(jobID), -1) {
		continue
	}
	polled := s.poll(jobID)
	if polled.Status != status {
		s.Fatalf("the job's status is %s, want %s; its stream holds: %s", polled.Status, status, s.history(jobID))
	}
	return polled
}

func (s *site) stream(jobID string) (stream []events.Recorded) {
	s.Helper()
	for record, err := range s.store.Log.Read(s.ctx, events.JobStream(jobID), 0, 0) {
		s.must(err)
		e, err := events.Decode(record.Stored)
		s.must(err)
		stream = append(stream, e)
	}
	return stream
}

// history is the verbs of a job's stream, without the renewals, whose number depends on timing.
func (s *site) history(jobID string) string {
	s.Helper()
	var verbs []string
	for _, e := range s.stream(jobID) {
		if verb := strings.Split(e.Type, ".")[1]; verb != "renewed" {
			verbs = append(verbs, verb)
		}
	}
	return strings.Join(verbs, " ")
}

func (s *site) holds(jobID, history string) {
	s.Helper()
	same(s, "the job's stream", s.history(jobID), history)
}

func same[T comparable](s *site, what string, got, want T) {
	s.Helper()
	if got != want {
		s.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func receive[T any](s *site, from <-chan T) (value T) {
	s.Helper()
	select {
	case value = <-from:
	case <-s.ctx.Done():
		s.Fatal("waited in vain")
	}
	return value
}

// output is an event that is not the job's own, and that no read table depends on.
func output() []events.Event {
	return []events.Event{events.IngestRepeated{IngestID: uuid.NewString()}}
}

func finish(context.Context, *Job) (Done, error) { return Done{}, nil }

// appendFunc lets a test come between a worker and the log.
type appendFunc func(ctx context.Context, stream string, expected int64, batch []events.Stored) (eventlog.Appended, error)

func (f appendFunc) Append(ctx context.Context, stream string, expected int64, batch []events.Stored) (eventlog.Appended, error) {
	return f(ctx, stream, expected, batch)
}

func (s *site) through(c Config, f appendFunc) Config {
	c.Store = commands.NewStore(f, s.log.Reader())
	return c
}

var errNoAnswer = fmt.Errorf("%w: no answer", eventlog.ErrUnavailable)
